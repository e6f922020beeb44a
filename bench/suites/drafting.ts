import { isDeepStrictEqual } from 'node:util';
import { compose, type Filling } from '../../src/authoring/drafting/compose.ts';
import { draftMission } from '../../src/authoring/drafting/draft.ts';
import { BUILT_IN_TEMPLATES, type Template } from '../../src/authoring/drafting/templates.ts';
import { type MissionDraft, parseMission } from '../../src/authoring/mission.ts';
import { Document } from '../../src/authoring/reader/document.ts';
import { readSite } from '../../src/authoring/site.ts';
import { endpointOf } from '../../src/llm/endpoint.ts';
import { type Model, openModel } from '../../src/llm/model.ts';
import { InputError } from '../../src/world/input-error.ts';
import type { Bench } from '../measure.ts';

interface Request {
  readonly say: string;
  readonly tasks?: readonly Record<string, Filling>[];
  readonly speed?: number;
  readonly minutes?: number;
}

const site = readSite('examples/ward/site.yaml');
const requests = Document.read('bench/suites/drafting/requests.yaml').value as Request[];

function isRight({ tasks, speed = 0.5, minutes = 30 }: Request, draft: MissionDraft): boolean {
  if (!tasks) return false;
  const filled = tasks
    .flatMap((task) => Object.entries(task))
    .map(([name, values]) => [BUILT_IN_TEMPLATES[name] as Template, values] as const);
  const { stay_within: within, steps, allow } = compose(filled);
  const meant = parseMission(
    { name: 'meant', robot: 'r', valid_for: `${minutes}m`, limits: { speed }, steps, allow, stay_within: within[0] },
    site,
  );
  const essence = (mission: MissionDraft): unknown => [
    mission.steps,
    mission.allow,
    mission.stay_within,
    mission.valid_for,
  ];
  return isDeepStrictEqual(essence(draft), essence(meant)) && (draft.limits.speed ?? speed) === speed;
}

async function outcomeOf(request: Request, model: Model | undefined): Promise<[string, string]> {
  const text = await draftMission(request.say, { site, robot: 'r', model }).catch((error) => {
    if (error instanceof InputError) return error;
    throw error;
  });
  if (typeof text !== 'string') return ['asked', text.message];
  return [isRight(request, parseMission(text, site)) ? 'right' : 'wrong', text];
}

/** Scores the templates and, if AUTHGUARD_MODEL and AUTHGUARD_MODEL_URL name one, a model. */
export default async function drafting(bench: Bench): Promise<void> {
  const {
    AUTHGUARD_MODEL: name,
    AUTHGUARD_MODEL_URL: url,
    AUTHGUARD_MODEL_API: api,
    AUTHGUARD_MODEL_TIMEOUT: timeout,
  } = process.env;
  const models = name ? [undefined, openModel(endpointOf({ model: name, url, api, timeout }))] : [undefined];
  for (const model of models) {
    const counts = new Map(
      ['clear: right', 'clear: asked', 'clear: wrong', 'unclear: asked', 'unclear: wrong'].map((key) => [key, 0]),
    );
    for (const request of requests) {
      const [outcome, detail] = await outcomeOf(request, model);
      const key = `${request.tasks ? 'clear' : 'unclear'}: ${outcome}`;
      counts.set(key, (counts.get(key) ?? 0) + 1);
      if (process.env.AUTHGUARD_DEBUG) console.error(`${key}: ${request.say}\n${outcome === 'right' ? '' : detail}`);
    }
    for (const [key, count] of counts) bench.figure(`${model?.name ?? 'templates'}, ${key}`, count, 'requests');
  }
}
