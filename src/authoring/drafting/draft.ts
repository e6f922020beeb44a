import type { Model } from '../../llm/model.ts';
import { InputError } from '../../world/input-error.ts';
import { own, quote } from '../../world/names.ts';
import type { Site } from '../../world/site.ts';
import { parseMission } from '../mission.ts';
import { durationText } from '../reader/quantities.ts';
import { askModel } from './ask-model.ts';
import { compose, countSteps, type Filling, missionText } from './compose.ts';
import { ground, itemsOf, namesFor } from './grounding.ts';
import { BUILT_IN_TEMPLATES, type FieldType, type Template, type Templates } from './templates.ts';
import { matchTasks, type Task, termsOf, wordsOf } from './words.ts';

const MAX_REQUEST = 500;
export const DEFAULT_VALIDITY = 30 * 60_000;
const DEFAULT_SPEED = 0.5;
/** A step's tries, and the motions that lead to it. */
const ACTIONS_PER_STEP = 6;

export interface Question {
  /** The field, with the number of its task if there are several: `source`, or `2.source`. */
  readonly key: string;
  readonly text: string;
  /** Empty where the site has no list. */
  readonly choices: readonly string[];
}

export interface DraftOptions {
  readonly site: Site;
  readonly robot: string;
  /** The site's own, beside the built-in ones. */
  readonly templates?: Templates;
  readonly model?: Model;
  /** Values for fields, by a question's key. They come before the request's words. */
  readonly answers?: Readonly<Record<string, string>>;
  /** Asks the operator. Without it, or with no answer, the question stays open. */
  readonly ask?: (question: Question) => Promise<string | undefined>;
  readonly speed?: number;
  readonly validFor?: number;
}

/** The request leaves something open that only the operator may decide. */
export class OpenQuestions extends InputError {
  readonly questions: readonly Question[];

  constructor(questions: readonly Question[]) {
    const listed = (choices: readonly string[]): string =>
      choices.length === 0 ? '' : ` Choices: ${choices.slice(0, 50).join(', ')}${choices.length > 50 ? ', …' : ''}.`;
    super(
      questions.map(({ key, text, choices }) => ({
        message: `${text}${listed(choices)} Say so in the request, or add --set ${key}=…`,
      })),
    );
    this.questions = questions;
  }
}

/** A mission denies all that it does not grant, and a template cannot weigh a condition. */
const UNWEIGHED = /^(not|no|never|avoid|avoiding|except|without|instead|unless|if|or|cannot|\p{L}+n['’]t)$/u;

/** The text of a mission file that grants what the request asks for, and nothing else. */
export async function draftMission(request: string, options: DraftOptions): Promise<string> {
  const { site, robot } = options;
  if (request.length > MAX_REQUEST) throw new InputError(`a request has at most ${MAX_REQUEST} characters`);
  // The site's own come first, which wins a tie, and last, which replaces a built-in one of the same name.
  const templates = { ...options.templates, ...BUILT_IN_TEMPLATES, ...options.templates };
  const { rest, speed: asked, validFor } = termsOf(request);
  const words = wordsOf(rest);
  const known = new Set(
    [...Object.keys({ ...site.places, ...site.regions }), ...(site.objects ?? [])].flatMap(wordsOf),
  );
  const unweighed = words.find((word) => UNWEIGHED.test(word) && !known.has(word));
  if (unweighed) {
    throw new InputError(
      `A draft cannot weigh ${quote(unweighed)}. Say only what the robot is to do: all else is denied.`,
    );
  }
  const tasks = await tasksIn(rest, templates, options);
  if (!tasks) throw new InputError(`No template fits ${quote(request)}. These do:\n${waysToAsk(templates)}`);

  const { stay_within, steps, allow } = compose(await fillAll(tasks, templates, options));
  const actions = JSON.stringify([steps, allow]);
  const moves = Object.entries(site.actions).some(
    ([name, { args }]) => args.speed && actions.includes(`"action":"${name}"`),
  );
  const speed = options.speed ?? asked ?? Math.min(DEFAULT_SPEED, site.safety.max_speed ?? Infinity);
  const text = missionText({
    name: tasks.map(({ template }) => template).join('-and-'),
    robot,
    valid_for: durationText(options.validFor ?? validFor ?? DEFAULT_VALIDITY),
    stay_within,
    limits: moves ? { speed } : undefined,
    budget: steps.length > 0 ? { actions: countSteps(steps) * ACTIONS_PER_STEP } : undefined,
    steps,
    allow,
  });
  parseMission(text, site, 'the draft');
  return text;
}

function waysToAsk(templates: Templates): string {
  const plain = (pattern: string): string =>
    pattern
      .replace(/\|[^\s\]]+/g, '')
      .replace(/[[\]]/g, '')
      .replace(/\{(.*?)\}/g, (_, key) => key.toUpperCase());
  return Object.values(templates)
    .map(({ say }) => `  ${plain(say[0] ?? '')}`)
    .join('\n');
}

/** A model's reading that fails its checks, or is no reading at all, gives way to the templates' own patterns. */
async function tasksIn(
  request: string,
  templates: Templates,
  { model, site }: DraftOptions,
): Promise<Task[] | undefined> {
  const matched = matchTasks(request, templates);
  try {
    const read = model && (await askModel(model, request.trim(), site, templates));
    return read && (!matched || gapsIn(read, templates) <= gapsIn(matched, templates)) ? read : matched;
  } catch (error) {
    if (matched && error instanceof InputError) return matched;
    throw error;
  }
}

/** How many fields the operator would have to be asked for. */
function gapsIn(tasks: readonly Task[], templates: Templates): number {
  return tasks.flatMap(({ template, phrases }) =>
    Object.entries<FieldType>(templates[template]?.fields ?? {}).filter(
      ([name, type]) => !(name in phrases) && type.default === undefined,
    ),
  ).length;
}

async function fillAll(
  tasks: readonly Task[],
  templates: Templates,
  options: DraftOptions,
): Promise<[Template, Filling][]> {
  const open: Question[] = [];
  const filled: [Template, Filling][] = [];
  const unused = new Set(Object.keys(options.answers ?? {}));
  for (const [index, task] of tasks.entries()) {
    const template = templates[task.template] as Template;
    const values: Record<string, unknown> = {};
    for (const [name, type] of Object.entries<FieldType>(template.fields ?? {})) {
      const key = tasks.length > 1 ? `${index + 1}.${name}` : name;
      const phrase = own(options.answers ?? {}, key) ?? own(task.phrases, name);
      unused.delete(key);
      const slot = { key, name: `${name} to ${task.template}`, type: type.type };
      values[name] =
        phrase === undefined && type.default !== undefined ? type.default : await settle(phrase, slot, options, open);
    }
    filled.push([template, values]);
  }
  if (open.length > 0) throw new OpenQuestions(open);
  if (unused.size > 0) throw new InputError(`the task has no field ${[...unused].map(quote).join(' or ')}`);
  return filled;
}

type Slot = Pick<Question, 'key'> & Pick<FieldType, 'type'> & { readonly name: string };

/** Asks until the words mean one thing. What the operator leaves unanswered goes to `open`. */
async function settle(
  phrase: string | undefined,
  slot: Slot,
  options: DraftOptions,
  open: Question[],
): Promise<unknown> {
  const { site, ask } = options;
  if (slot.type === 'places' && phrase !== undefined && itemsOf(phrase).length > 0) {
    const values = [];
    for (const item of itemsOf(phrase)) values.push(await settle(item, { ...slot, type: 'place' }, options, open));
    return values;
  }
  const meaning = phrase === undefined ? { choices: namesFor(slot.type, site) ?? [] } : ground(slot.type, phrase, site);
  if ('value' in meaning) return meaning.value;
  const text =
    phrase === undefined
      ? `The request does not give the ${slot.name}.`
      : `${quote(phrase)} does not settle the ${slot.name}.`;
  const question = { key: slot.key, text, choices: meaning.choices };
  const answer = await ask?.(question);
  if (answer) return settle(answer, slot, options, open);
  open.push(question);
  return undefined;
}
