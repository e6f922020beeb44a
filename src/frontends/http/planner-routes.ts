import type { IncomingMessage } from 'node:http';
import type { Decision } from '../../gate/decision.ts';
import { inputOf } from '../../gate/rehearse.ts';
import { inFormat } from '../../protocols/tools.ts';
import { MAX_ACTION_BYTES } from '../../world/parse-action.ts';
import { parseStrictJson } from '../../world/strict-json.ts';
import { briefingOf } from '../briefing.ts';
import { isStopCall, mayStop } from '../mcp/stop-call.ts';
import { Fault, parseBody, parseQuery, send, TOO_FAST } from './exchange.ts';
import { MAX_PLAN_BYTES } from './plans.ts';
import { type Call, JSON_TYPE, json, type Route, TEXT_TYPE } from './route.ts';
import * as schema from './schemas.ts';

const roles = ['planner'] as const;
const PLAN_FORMS = { 'text/x-python': schema.text, 'application/x-ndjson': schema.text, [JSON_TYPE]: schema.anything };

const isStop = (body: string): boolean => inputOf(body).type === 'stop';
const waitOf = (search: string): number => (parseQuery(search, schema.waitQuery).wait ?? 0) * 1000;

function isPython({ headers }: IncomingMessage): boolean | undefined {
  const type = headers['content-type'] ?? '';
  return /python|json/i.test(type) ? /python/i.test(type) : undefined;
}

function propose(call: Call): unknown {
  const { api, request, response, body, search } = call;
  const { desk } = api;
  if (!desk.admits(body, isStop)) return TOO_FAST;
  const start = performance.now();
  const tell = (decision: Decision): ReturnType<typeof desk.tell> => {
    api.metrics.decided(performance.now() - start);
    return desk.tell(decision);
  };
  if (search === '' && request.headers['idempotency-key'] === undefined) return desk.gate.propose(body).then(tell);
  // No fault in a query or a key, and no remembered answer, may stand in for a stop.
  if (isStop(body)) return desk.stop();
  const wait = waitOf(search);
  const label = api.retries.labelOf(request, 'action', body);
  const deciding = label ? api.retries.action(label, () => desk.gate.propose(body, label)) : desk.gate.propose(body);
  return deciding
    .then(tell)
    .then(async (told) =>
      wait > 0 && told.id && !response.destroyed
        ? { ...told, outcome: await desk.report(told.id, wait, response) }
        : told,
    );
}

export const PLANNER_ROUTES: readonly Route[] = [
  {
    method: 'POST',
    path: '/actions',
    roles,
    maxBytes: MAX_ACTION_BYTES,
    mayStop: true,
    docs: {
      name: 'propose',
      summary: 'Propose an action. A denial is a 200 too: read `decision`.',
      query: schema.waitQuery,
      isKeyed: true,
      takes: json(schema.action),
      gives: json(schema.decision),
    },
    handle: propose,
  },
  {
    method: 'GET',
    path: '/actions/{id}',
    roles,
    docs: {
      name: 'outcome',
      summary: 'What became of a recent action.',
      query: schema.waitQuery,
      gives: json(schema.report),
    },
    handle: ({ api, id, search, response }) => api.desk.report(id, waitOf(search), response),
  },
  {
    method: 'POST',
    path: '/stop',
    roles: ['planner', 'robot'],
    mayStop: true,
    docs: { name: 'stop', summary: 'Stop the robot. No limit applies.', gives: json(schema.decision) },
    handle: ({ api }) => api.desk.stop(),
  },
  {
    method: 'POST',
    path: '/plans/dry-run',
    roles,
    maxBytes: MAX_PLAN_BYTES,
    docs: {
      name: 'dryRun',
      summary: 'Decide a whole plan. Nothing is recorded, spent or sent.',
      takes: PLAN_FORMS,
      gives: json(schema.plan),
    },
    handle: ({ api, request, body }) => api.plans.dryRun(body, isPython(request)),
  },
  {
    method: 'POST',
    path: '/plans',
    roles,
    maxBytes: MAX_PLAN_BYTES,
    docs: {
      name: 'runPlan',
      summary: 'Check a plan whole, then run it. Answers when it has ended.',
      isKeyed: true,
      takes: PLAN_FORMS,
      gives: json(schema.plan),
    },
    handle({ api: { plans, retries }, request, body }) {
      const label = retries.labelOf(request, 'plan', body);
      const run = (): Promise<unknown> => plans.run(body, isPython(request), label);
      return label ? retries.plan(label, run) : run();
    },
  },
  {
    method: 'GET',
    path: '/mission',
    roles,
    docs: {
      name: 'mission',
      summary: 'The mission and how far it has got.',
      query: schema.missionQuery,
      gives: { [JSON_TYPE]: schema.standing, 'text/plain': schema.text },
    },
    handle({ api, search, response }) {
      const { format } = parseQuery(search, schema.missionQuery);
      const standing = api.desk.standing();
      const text = briefingOf(standing);
      return format === 'text' ? send(response, 200, TEXT_TYPE, `${text}\n`) : { ...standing, text };
    },
  },
  {
    method: 'GET',
    path: '/tools',
    roles,
    docs: {
      name: 'tools',
      summary: 'Tool definitions narrowed to what the mission grants.',
      query: schema.toolsQuery,
      gives: json(schema.tools),
    },
    handle({ api, search }) {
      const { format } = parseQuery(search, schema.toolsQuery);
      return { tools: api.desk.tools().map((tool) => inFormat(tool, format)) };
    },
  },
  {
    method: 'POST',
    path: '/requests',
    roles,
    maxBytes: 16 * 1024,
    docs: {
      name: 'requestAuthority',
      summary: 'Ask the operator for more authority. It grants nothing.',
      takes: json(schema.petition),
      gives: json(schema.receipt),
    },
    handle({ api, body }) {
      const { action, reason } = parseBody(body, schema.petition);
      return api.desk.gate.request(action, reason);
    },
  },
  {
    method: 'GET',
    path: '/events',
    roles,
    docs: {
      name: 'events',
      summary: 'Decisions, outcomes, stops, halts and changes of mission, as they become durable.',
      gives: { 'text/event-stream': schema.text },
    },
    handle: ({ api, response }) => api.events.add(response),
  },
  {
    method: 'POST',
    path: '/mcp',
    roles,
    maxBytes: MAX_ACTION_BYTES,
    mayStop: true,
    handle({ api, request, response, body }) {
      if (!api.desk.admits(body, mayStop)) return TOO_FAST;
      const message = parseStrictJson(body, Infinity);
      if (!message.ok) return new Fault('bad_request', `The body cannot be read: ${message.problem}.`);
      // A batch would count as one request, and MCP has had none since 2025-06-18.
      if (Array.isArray(message.value)) return new Fault('bad_request', 'Send one message in each request.');
      // The robot does not wait for the protocol library, which may not even be loaded yet.
      if (isStopCall(message.value)) api.desk.stop();
      return api.mcp(request, response, message.value);
    },
  },
];
