import type { StateReport } from '../../world/state.ts';
import { Share } from './connections.ts';
import { Fault, parseBody } from './exchange.ts';
import { json, type Route } from './route.ts';
import * as schema from './schemas.ts';

const roles = ['robot'] as const;
const maxBytes = 256 * 1024;
const TAKEN = { accepted: true };
const gives = json(schema.taken);

export const ROBOT_ROUTES: readonly Route[] = [
  {
    method: 'POST',
    path: '/state',
    roles,
    maxBytes,
    docs: {
      name: 'state',
      summary: 'Report trusted state. `null` makes a key unknown.',
      takes: json(schema.state),
      gives,
    },
    handle({ api, body }) {
      api.desk.gate.link.state(parseBody(body, schema.state) as StateReport);
      return TAKEN;
    },
  },
  {
    method: 'POST',
    path: '/outcomes',
    roles,
    maxBytes,
    docs: {
      name: 'reportOutcome',
      summary: 'Report how an action ended. The first report stands.',
      takes: json(schema.outcome),
      gives,
    },
    handle({ api, body }) {
      const { id, outcome, detail, state } = parseBody(body, schema.outcome);
      const { link } = api.desk.gate;
      if (state) link.state(state);
      api.controller?.ended(id);
      link.outcome(id, outcome, detail);
      return TAKEN;
    },
  },
  {
    method: 'POST',
    path: '/observations',
    roles,
    maxBytes,
    docs: {
      name: 'observe',
      summary: 'Report untrusted text that the planner may have seen.',
      takes: json(schema.observation),
      gives,
    },
    handle({ api, body }) {
      const { source, text } = parseBody(body, schema.observation);
      api.desk.gate.link.observe(source, text);
      return TAKEN;
    },
  },
  {
    method: 'GET',
    path: '/commands',
    roles,
    docs: {
      name: 'commands',
      summary: 'Checked actions, cancels and stops for a controller, one a line.',
      gives: { 'application/x-ndjson': schema.command },
    },
    handle({ api: { controller }, request, response }) {
      if (!controller) throw new Fault('conflict', 'This gate has another driver. Make it with `--driver http:`.');
      // The line that carries the stop is never closed to make room.
      new Share().take(request.socket);
      response.writeHead(200, { 'content-type': 'application/x-ndjson', 'cache-control': 'no-store' });
      controller.connect(response);
    },
  },
];
