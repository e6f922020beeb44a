import { inputOf } from '../../gate/rehearse.ts';
import { MAX_ACTION_BYTES } from '../../world/parse-action.ts';
import { Fault } from './exchange.ts';
import type { Route } from './route.ts';

export const ROUTES: readonly Route[] = [
  {
    method: 'POST',
    path: '/actions',
    roles: ['planner'],
    maxBytes: MAX_ACTION_BYTES,
    mayStop: true,
    handle({ api: { desk }, body }) {
      if (!desk.rate.take() && inputOf(body).type !== 'stop') throw new Fault('rate_limited', 'Too many requests.');
      return desk.gate.propose(body).then(desk.tell);
    },
  },
  { method: 'POST', path: '/stop', roles: ['planner', 'robot'], mayStop: true, handle: ({ api }) => api.desk.stop() },
];
