import { feedback } from '../../gate/decision.ts';
import { MAX_ENVELOPE_BYTES } from '../../signing/envelope.ts';
import { Paced } from '../paced.ts';
import { MAX_CONNECTIONS } from './connections.ts';
import { Fault, send, TOO_FAST } from './exchange.ts';
import { Metrics } from './metrics.ts';
import { openApiOf } from './openapi.ts';
import { PLANNER_ROUTES } from './planner-routes.ts';
import { ROBOT_ROUTES } from './robot-routes.ts';
import { JSON_TYPE, json, type Route } from './route.ts';
import * as schema from './schemas.ts';

/** There is a place for every connection, so that forgeries can delay a revocation but not shut it out. */
const statements = new Paced(4 * MAX_CONNECTIONS);
let openApi: string | undefined;

/** No route leads to `gate.trust`, which needs no signature. */
export const ROUTES: readonly Route[] = [
  ...PLANNER_ROUTES,
  ...ROBOT_ROUTES,
  {
    method: 'POST',
    path: '/statements',
    roles: [],
    maxBytes: MAX_ENVELOPE_BYTES,
    strangerBytes: 256 * 1024,
    docs: {
      name: 'submit',
      summary: 'Carry a signed mission, revocation, approval or other statement. Its signature is its authority.',
      takes: json(schema.anything),
      gives: json(schema.receipt),
    },
    handle({ api: { desk }, body, response }) {
      const submit = async (): Promise<unknown> => {
        if (response.destroyed) return undefined;
        const { decided, ...receipt } = await desk.gate.submit(body);
        return { ...receipt, decided: decided && feedback(decided, desk.level) };
      };
      return statements.run(submit) ?? TOO_FAST;
    },
  },
  {
    method: 'GET',
    path: '/health',
    roles: [],
    docs: { name: 'health', summary: '200 while the gate can keep its record, else 503.', gives: json(schema.health) },
    handle: ({ api }) =>
      api.metrics.isWell() ? { status: 'ok' } : new Fault('unavailable', 'The gate cannot keep its record.'),
  },
  {
    method: 'GET',
    path: '/metrics',
    roles: ['monitor'],
    docs: { name: 'metrics', summary: "Metrics in Prometheus's text format.", gives: { 'text/plain': schema.text } },
    handle: ({ api, response }) =>
      send(response, 200, 'text/plain; version=0.0.4; charset=utf-8', Metrics.exposition([api.metrics])),
  },
  {
    method: 'GET',
    path: '/openapi.json',
    roles: [],
    handle({ response }) {
      openApi ??= JSON.stringify(openApiOf(ROUTES));
      send(response, 200, JSON_TYPE, openApi);
    },
  },
];
