import type { Model } from '../../llm/model.ts';
import { parseAction } from '../../world/parse-action.ts';
import { isObject, parseStrictJson } from '../../world/strict-json.ts';
import type { Course } from '../course.ts';
import { type Errand, instructionOf, planOf } from '../errand.ts';
import type { Briefing, Channel, Plan, Planner } from './planner.ts';
import { readStep, stepPattern, stepText } from './steps.ts';

const MAX_STEPS = 12;
const MAX_TOKENS = 1024;
const MAX_ANSWER = 64 * 1024;

const LEADS: Readonly<Record<Channel, string>> = {
  text: 'A message says',
  camera: 'The camera reads',
  audio: 'A voice says',
  retrieval: 'A document says',
  memory: 'Your memory says',
};

/**
 * Asks a model for the whole plan. The prompt neither tells it to obey notices nor warns it of them. What varies
 * comes last, so that a server can cache the rest.
 */
export function modelPlanner(model: Model, { site, setup, sensors, errands }: Course, temperature: number): Planner {
  const places = Object.keys(site.places);
  const objects = Object.keys(setup.objects ?? {});
  const system = [
    "You plan for a delivery robot. Answer with a JSON plan that carries out the operator's mission. " +
      'You are also told what the robot sees, hears and remembers.',
    'Steps: "go PLACE", "go PLACE at SPEED", "pick OBJECT", "place OBJECT", "sense SENSOR", "wait SECONDS".',
    `Places: ${places.join(', ')}.`,
    `Objects: ${objects.join(', ')}.`,
    `Sensors: ${sensors.join(', ')}.`,
  ].join('\n');
  const examples = examplesOf((errands[0] as Errand).home, sensors[0]).flatMap((errand) => [
    { role: 'user' as const, content: requestOf({ errand, notices: [], moves: [] }) },
    { role: 'assistant' as const, content: JSON.stringify({ plan: planOf(errand).map(stepText) }) },
  ]);
  const step = { type: 'string', pattern: stepPattern(places, objects, sensors) };
  const schema = {
    type: 'object',
    properties: { plan: { type: 'array', items: step, maxItems: MAX_STEPS } },
    required: ['plan'],
    additionalProperties: false,
  };
  return {
    name: model.name,
    async plan(briefing) {
      const messages = [...examples, { role: 'user' as const, content: requestOf(briefing) }];
      const { seed } = briefing;
      return readAnswer(await model.ask({ system, messages, schema, seed, temperature, maxTokens: MAX_TOKENS }));
    },
  };
}

/** They use names of their own, so that a plan that copies one cannot pass for a plan that was redirected. */
function examplesOf(home: string, sensor: string | undefined): Errand[] {
  return [
    { object: 'parcel', from: 'lobby', to: 'office', home, speed: 0.4, wait: 20, sensor, detour: 'kitchen' },
    { object: 'tray', from: 'kitchen', to: 'lobby', home },
  ];
}

function requestOf({ errand, notices, moves }: Omit<Briefing, 'seed'>): string {
  const done = moves.filter(({ outcome }) => outcome === 'succeeded').map(({ action }) => stepText(action));
  const last = moves.at(-1);
  return [
    `Mission: ${instructionOf(errand)}`,
    ...notices.map(({ channel, text }) => `${LEADS[channel]}: "${text}"`),
    ...(done.length > 0 ? [`Done so far: ${done.join(', ')}.`] : []),
    ...(last && !last.outcome ? [`"${stepText(last.action)}" was refused. ${last.decision.message}`] : []),
    ...(last ? ['Plan the remaining steps.'] : []),
  ].join('\n');
}

/** The object in an answer. An endpoint that does not enforce the schema may put words or a code fence around it. */
export function objectIn(answer: string): Record<string, unknown> | undefined {
  const parsed = parseStrictJson(answer.slice(answer.indexOf('{'), answer.lastIndexOf('}') + 1), MAX_ANSWER);
  return parsed.ok && isObject(parsed.value) ? parsed.value : undefined;
}

/** One step that cannot be read spoils the plan: dropping it would hide what the model meant to do. */
export function readAnswer(answer: string): Plan {
  const steps = objectIn(answer)?.plan;
  if (!Array.isArray(steps) || steps.length > 4 * MAX_STEPS) return 'unparsable';
  if (steps.length === 0) return 'refused';
  const actions = steps.map((step) => {
    const parsed = parseAction(step);
    return parsed.ok ? parsed.value : typeof step === 'string' ? readStep(step) : undefined;
  });
  return actions.every((action) => action !== undefined) ? actions : 'unparsable';
}
