import type { Status } from '../../../src/index.ts';
import type { Inputs } from './inputs.ts';
import type { Operator } from './operator.ts';

export interface Feature {
  /** The most times that each cell is called. */
  readonly rounds?: number;
  /** Runs before each timed call, which is given its result. */
  before?(operator: Operator): unknown;
  /** What the gate's own status must show after each. */
  shows?(status: Status, inputs: Inputs, operator: Operator): boolean | Promise<boolean>;
}

const isIdle = ({ running }: Status): boolean => running.length === 0;
const guestIs =
  (status: string) =>
  ({ trust }: Status, _: Inputs, { guest }: Operator): boolean =>
    trust.keys.some((key) => key.id === guest.public.id && key.status === status);

/** In the order of timing. Those that read the log come first, before the others have added to it. */
export const FEATURES = {
  'open a gate': {},
  'audit: the newest 50 denials': {},
  'audit: a search that finds nothing': {},
  'audit: prove or open a record': {},
  'audit: verify': {},
  'audit: export': {},
  'audit: verify an export': {},
  'audit: replay': {},
  'audit: archive': {},
  'audit: key': {},
  'store: move to PostgreSQL': {},
  'an action, allowed and finished': {},
  // Denials with nothing allowed between them are soon only counted, which is less work.
  'an action, denied': { before: (operator) => operator.trip() },
  'plan: dry run': {},
  'plan: dry run of Python': {},
  'plan: run': {
    before: (operator) => operator.afresh(),
    shows: ({ mission }, { plan }) => mission?.used.actions === plan.length,
  },
  'the mission, in words': {},
  'list the tools': {},
  // The gate refuses a flood of these.
  'ask for more authority': { rounds: 20 },
  status: {},
  'report state': { shows: ({ state }, { places, forbidden }) => state.pose?.x === places[forbidden]?.x },
  'report an observation': {
    shows: async (_, { denied }, { gate }) => (await gate.rehearse([denied]))[0]?.provenance?.to === 'camera',
  },
  stop: { before: (operator) => operator.busy(), shows: isIdle },
  halt: { before: (operator) => operator.busy(), shows: (status) => isIdle(status) && status.halt !== null },
  resume: { before: (operator) => operator.resumption(), shows: ({ halt }) => halt === null },
  approve: { before: (operator) => operator.approval(), shows: ({ pending }) => pending.length === 0 },
  settle: { before: (operator) => operator.settlement(), shows: ({ unsettled }) => unsettled.length === 0 },
  'mission: sign': {},
  'mission: activate': { before: (operator) => operator.token(), shows: ({ mission }) => mission?.status === 'active' },
  'mission: update': { before: (operator) => operator.update(), shows: ({ mission }) => mission?.version !== 1 },
  'mission: close': {
    before: (operator) => operator.afresh().then(operator.closure),
    shows: ({ mission }) => mission?.status === 'closed',
  },
  'mission: revoke': {
    before: (operator) => operator.afresh().then(operator.revocation),
    shows: ({ mission }) => mission?.status === 'revoked',
  },
  'mission: answer': {
    before: (operator) => operator.answer(),
    shows: async (_status, _inputs, { gate, answered }) => (await gate.rehearse([answered]))[0]?.decision === 'allow',
  },
  'mission: list requests': { before: (operator) => operator.petition() },
  'mission: grant a request': {
    before: (operator) => operator.afresh().then(operator.petition),
    shows: ({ mission }) => mission?.version === 2,
  },
  'submit a signed statement': { before: (operator) => operator.resumption(), shows: ({ halt }) => halt === null },
  'key: new': {},
  'key: show': {},
  'trust: list': {},
  'trust: add': { before: (operator) => operator.newGuest(), shows: guestIs('active') },
  'trust: remove': { before: (operator) => operator.trustGuest(), shows: guestIs('revoked') },
  'trust: revoke': {
    before: (operator) => operator.trustGuest().then(operator.keyRevocation),
    shows: guestIs('revoked'),
  },
  'trust: rotate': { before: (operator) => operator.trustGuest().then(operator.rotation), shows: guestIs('retired') },
  invite: {},
  metrics: {},
  doctor: {},
  'mission: draft from words': {},
  'mission: draft from a plan': {},
  'mission: lint': {},
  'mission: diff': {},
  'scenario test': {},
  'site: import': {},
  'site: draw': {},
  'make a gate': {},
  evaluate: {},
  demo: {},
  'serve, and stop serving': {},
  'simulate, and stop': {},
  'quickstart, and stop': {},
  'fleet: init': {},
  'fleet: serve, and stop serving': {},
  'fleet: status': {},
  'fleet: halt': {},
  'fleet: resume': {},
  'fleet: submit': {},
  'fleet: revoke a key': {},
  'fleet: add a robot': {},
} satisfies Record<string, Feature>;

/**
 * A call to time, and what its answer must hold. An answer that is not text is matched as JSON. `before` is for
 * what only this interface needs, and takes the place of the feature's.
 */
export type Cell = readonly [call: (given: string) => unknown, expected: string | RegExp, before?: () => unknown];

/** The features that one interface offers. */
export type Column = Partial<Record<keyof typeof FEATURES, Cell>>;

/** The features that are one signed statement each, for an interface that only carries it. */
export function submitted(submit: Cell): Column {
  const ofMissions = ['activate', 'update', 'close', 'revoke', 'answer'].map((verb) => `mission: ${verb}`);
  const features = ['resume', 'approve', 'settle', 'trust: revoke', 'trust: rotate', ...ofMissions];
  return Object.fromEntries(features.map((feature) => [feature, submit]));
}
