import { AuthorizerBuilder, Biscuit, KeyPair, SignatureAlgorithm } from '@biscuit-auth/biscuit-wasm';
import { createMongoAbility } from '@casl/ability';
import { preparsePolicySet, statefulIsAuthorized } from '@cedar-policy/cedar-wasm/nodejs';
import { Environment } from '@marcbachmann/cel-js';
import { MAX_FORCE, MAX_SPEED, MAX_WAIT, MIN_BATTERY, type Question, type Workload } from './workload.ts';

/** `prepare` is not timed: each peer gets its question in the form that it likes best. */
export interface Peer<Prepared> {
  prepare(question: Question): Prepared;
  allows(prepared: Prepared): boolean;
}

/** The object or place is the subject type, which CASL indexes. */
export function casl({ mission, objects, places }: Workload): Peer<Question> {
  const now = { $gte: mission.starts, $lt: mission.expires };
  const ability = createMongoAbility(
    [
      { action: 'navigate', subject: [...places], conditions: { now, amount: { $lte: MAX_SPEED } } },
      { action: ['pick', 'place'], subject: [...objects], conditions: { now, battery: { $gte: MIN_BATTERY } } },
      ...['camera', 'microphone'].map((sensor) => ({ action: 'sense', subject: sensor, conditions: { now, sensor } })),
      { action: 'grip', subject: 'robot', conditions: { now, amount: { $lte: MAX_FORCE } } },
      { action: 'wait', subject: 'robot', conditions: { now, amount: { $lte: MAX_WAIT } } },
    ],
    { detectSubjectType: (question) => question.subject },
  );
  return { prepare: (question) => question, allows: (question) => ability.can(question.action, question) };
}

/** Parsed and type-checked once, with Maps as constants. */
export function cel({ mission, objects, places }: Workload): Peer<Question> {
  const setOf = (names: readonly string[]): Map<string, boolean> => new Map(names.map((name) => [name, true]));
  const environment = new Environment()
    .registerConstant('objects', 'map<string, bool>', setOf(objects))
    .registerConstant('places', 'map<string, bool>', setOf(places));
  for (const name of ['action', 'subject', 'sensor']) environment.registerVariable(name, 'string');
  for (const name of ['amount', 'now', 'battery']) environment.registerVariable(name, 'double');
  const allows = environment.parse(`(
    action == "pick" || action == "place" ? subject in objects && battery >= ${MIN_BATTERY} :
    action == "navigate" ? subject in places && amount <= ${MAX_SPEED} :
    action == "sense" ? subject == sensor :
    action == "grip" ? amount <= ${MAX_FORCE}.0 : action == "wait" && amount <= ${MAX_WAIT}.0
  ) && now >= ${mission.starts}.0 && now < ${mission.expires}.0`);
  allows.check();
  return { prepare: (question) => question, allows };
}

const hundredths = (value: number): number => Math.round(value * 100);

/** A preparsed policy set, and only the one entity that the question names. */
export function cedar({ mission, objects, places }: Workload): Peer<Parameters<typeof statefulIsAuthorized>[0]> {
  const permit = (actions: string[], resource: string, condition: string): string =>
    `permit (principal, action in [${actions.map((action) => `Action::"${action}"`)}], ${resource})
     when { ${condition} && context.now >= ${mission.starts} && context.now < ${mission.expires} };`;
  const policies = [
    permit(['navigate'], 'resource in Group::"granted"', `context.amount <= ${hundredths(MAX_SPEED)}`),
    permit(['pick', 'place'], 'resource in Group::"granted"', `context.battery >= ${hundredths(MIN_BATTERY)}`),
    permit(['sense'], 'resource', 'context.subject == context.sensor'),
    permit(['grip'], 'resource', `context.amount <= ${hundredths(MAX_FORCE)}`),
    permit(['wait'], 'resource', `context.amount <= ${hundredths(MAX_WAIT)}`),
  ];
  preparsePolicySet(mission.id, { staticPolicies: policies.join('\n') });
  const granted = new Set([...objects, ...places]);
  return {
    prepare: ({ action, subject, sensor, amount, now, battery }) => ({
      principal: { type: 'Robot', id: mission.robot },
      action: { type: 'Action', id: action },
      resource: { type: 'Thing', id: subject },
      context: {
        now,
        amount: hundredths(amount),
        battery: hundredths(battery),
        ...(action === 'sense' && { subject, sensor }),
      },
      entities: granted.has(subject)
        ? [{ uid: { type: 'Thing', id: subject }, attrs: {}, parents: [{ type: 'Group', id: 'granted' }] }]
        : [],
      preparsedPolicySetId: mission.id,
    }),
    allows(call) {
      const answer = statefulIsAuthorized(call);
      return answer.type === 'success' && answer.response.decision === 'allow';
    },
  };
}

/** Each call verifies the token and authorizes one action. */
export function biscuit({ mission, objects, places }: Workload): Peer<string> & { readonly bytes: number } {
  const root = new KeyPair(SignatureAlgorithm.Ed25519);
  const builder = Biscuit.builder();
  builder.addCode(`
    check if now($t), $t >= ${mission.starts}, $t < ${mission.expires};
    check if navigate($p, $s), {${places.map((name) => `"${name}"`)}}.contains($p), $s <= ${hundredths(MAX_SPEED)}
      or handle($o, $b), {${objects.map((name) => `"${name}"`)}}.contains($o), $b >= ${hundredths(MIN_BATTERY)}
      or sense($s, $t), $s === $t or grip($f), $f <= ${hundredths(MAX_FORCE)} or wait($w), $w <= ${hundredths(MAX_WAIT)};`);
  const token = builder.build(root.getPrivateKey()).toBytes();
  const publicKey = root.getPublicKey();
  const limits = { max_facts: 100_000, max_iterations: 100, max_time_micro: 60_000_000 };
  return {
    bytes: token.length,
    prepare({ action, subject, amount, battery, sensor, now }) {
      const facts: Record<string, string> = {
        navigate: `navigate("${subject}", ${hundredths(amount)})`,
        sense: `sense("${subject}", "${sensor}")`,
        grip: `grip(${hundredths(amount)})`,
        wait: `wait(${hundredths(amount)})`,
      };
      return `now(${now}); ${facts[action] ?? `handle("${subject}", ${hundredths(battery)})`}; allow if true;`;
    },
    allows(code) {
      const verified = Biscuit.fromBytes(token, publicKey);
      const facts = new AuthorizerBuilder();
      facts.addCode(code);
      const authorizer = facts.buildAuthenticated(verified);
      try {
        authorizer.authorizeWithLimits(limits);
        return true;
      } catch {
        return false;
      } finally {
        authorizer.free();
        verified.free();
      }
    },
  };
}
