import { existsSync, writeFileSync } from 'node:fs';
import { type DraftOptions, draftMission, OpenQuestions, type Question } from '../../authoring/drafting/draft.ts';
import { draftFromPlan } from '../../authoring/drafting/from-plan.ts';
import { Document } from '../../authoring/reader/document.ts';
import * as field from '../../authoring/reader/fields.ts';
import { readText } from '../../authoring/reader/text-file.ts';
import { parseSite, parseTemplates } from '../../authoring/site.ts';
import type { Model } from '../../llm/model.ts';
import { readAnyPlan } from '../../service/read-plan.ts';
import { InputError } from '../../world/input-error.ts';
import { folderOf, type GateOption } from '../gate-option.ts';
import { endpointIn } from '../model-options.ts';
import { report, sayJson, warn } from '../output.ts';
import { openFile, type SiteOption, siteFile } from './files.ts';
import { lintReport } from './review.ts';

interface Options extends SiteOption, GateOption {
  readonly fromPlan?: string;
  readonly robot?: string;
  readonly set?: readonly string[];
  readonly validFor?: string;
  readonly speed?: string;
  readonly out?: string;
  readonly force?: boolean;
  readonly model?: string | false;
}

const MAX_SHOWN = 30;

/** A name that is a number, such as room 2, comes before the second choice. */
async function askOnTerminal({ text, choices }: Question): Promise<string | undefined> {
  const shown = choices.slice(0, MAX_SHOWN);
  const hasNumerals = choices.some((choice) => /^\d+$/.test(choice));
  warn([text, ...shown.map((choice, at) => (hasNumerals ? choice : `${at + 1}. ${choice}`))].join('\n  '));
  const { askLine } = await import('../prompts.ts');
  const answer = await askLine('Which? ');
  if (!answer) throw new InputError('No answer was given, so nothing was drafted.');
  return (!hasNumerals && /^\d+$/.test(answer) && shown[Number(answer) - 1]) || answer;
}

function optionAs<T>(flag: string, written: string | undefined, type: field.Field<T>): T | undefined {
  return written === undefined
    ? undefined
    : Document.of({ [flag]: written })
        .at(flag)
        .parse(type);
}

async function robotFor(options: Options, ask: DraftOptions['ask']): Promise<string> {
  const guarded =
    options.robot === undefined && existsSync(options.gate) ? (await folderOf(options)).config.robot : undefined;
  const robot =
    options.robot ?? guarded ?? (await ask?.({ key: 'robot', text: 'The mission needs a robot.', choices: [] }));
  if (robot === undefined) throw new InputError('name the robot with --robot, or its gate with --gate');
  return optionAs('--robot', robot, field.name) as string;
}

async function modelFor(options: Options): Promise<Model | undefined> {
  return options.model ? (await import('../../llm/model.ts')).openModel(endpointIn(options)) : undefined;
}

function answersIn(pairs: readonly string[] = []): Record<string, string> {
  const split = (pair: string): string[] => {
    if (!/^[^=]+=./.test(pair)) throw new InputError(`--set takes FIELD=VALUE, not ${pair}`);
    return [pair.slice(0, pair.indexOf('=')), pair.slice(pair.indexOf('=') + 1)];
  };
  return Object.fromEntries(pairs.map(split));
}

export async function runDraft(words: string[], options: Options): Promise<void> {
  const { fromPlan: plan, out } = options;
  if (words.length > 0 === (plan !== undefined)) throw new InputError('give either a request in words, or --from-plan');
  if (out !== undefined && existsSync(out) && !options.force)
    throw new InputError({ file: out, message: 'exists; add --force to overwrite it' });
  const document = Document.read(siteFile(options));
  const site = parseSite(document);
  const ask = process.stdin.isTTY && !options.json ? askOnTerminal : undefined;
  const terms = {
    site,
    speed: optionAs('--speed', options.speed, field.positive),
    validFor: optionAs('--valid-for', options.validFor, field.positiveDuration),
    robot: await robotFor(options, ask),
  };
  const text =
    plan === undefined
      ? await draftMission(words.join(' '), {
          ...terms,
          ask,
          templates: parseTemplates(document),
          answers: answersIn(options.set),
          model: await modelFor(options),
        }).catch((error) => {
          if (options.json && error instanceof OpenQuestions) sayJson({ questions: error.questions });
          throw error;
        })
      : draftFromPlan((await readAnyPlan(readText(plan), site, { file: plan })).lines, { ...terms, file: plan });

  const drafted = Document.of(text, out ?? 'draft');
  const { text: warnings, findings } = lintReport(openFile(drafted, site, { now: Date.now(), issuer: '' }));
  if (out !== undefined) writeFileSync(out, text);
  const next = out === undefined ? '' : `\nWrote ${out}. Read it, then: authguard mission sign ${out} --key FILE`;
  report(
    options,
    { file: out ?? null, text, mission: drafted.value, findings },
    out === undefined ? text.trimEnd() : text + next,
  );
  if (warnings && !options.json) warn(`\n${warnings}`);
}
