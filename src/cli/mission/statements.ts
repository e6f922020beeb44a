import { existsSync, statSync } from 'node:fs';
import { Document } from '../../authoring/reader/document.ts';
import * as field from '../../authoring/reader/fields.ts';
import { Names } from '../../authoring/reader/spelling.ts';
import { readSite } from '../../authoring/site.ts';
import { Values } from '../../authoring/values.ts';
import { refusal } from '../../gate/decision.ts';
import type { ActionType, ArgType } from '../../world/action-types.ts';
import { InputError } from '../../world/input-error.ts';
import { isName } from '../../world/names.ts';
import { folderOf, reportReceipt } from '../gate-option.ts';
import { type StatementOptions, sendStatement, statusFor } from '../statement-options.ts';
import { readToken } from './files.ts';

const NO_MISSION = refusal('not_applicable', 'The gate has no mission.');

/** A mistyped path must not pass for an id: its revocation would be accepted, and end nothing. */
function named(which: string): { id: string; robot?: string } {
  const isFile = existsSync(which) && !statSync(which).isDirectory();
  return isFile || !isName(which) || /[/\\]|\.(token|ya?ml|json)$/i.test(which) ? readToken(which) : { id: which };
}

export async function runRevoke(which: string | undefined, options: StatementOptions): Promise<void> {
  const { id } = which === undefined ? ((await statusFor(options)).mission ?? {}) : named(which);
  if (id === undefined) return reportReceipt(options, NO_MISSION);
  if (which === id && options.out === undefined) {
    const { mission } = await statusFor(options);
    if (mission?.name === id && mission.id !== id)
      throw new InputError(`${id} is the mission's name; its id is ${mission.id}`);
  }
  await sendStatement(options, 'revocation', { mission: id });
}

export async function runClose(which: string | undefined, options: StatementOptions): Promise<void> {
  const given = which === undefined ? undefined : named(which);
  const status = given?.robot === undefined ? await statusFor(options) : undefined;
  const [mission, robot] = [given?.id ?? status?.mission?.id, given?.robot ?? status?.robot];
  if (mission === undefined || robot === undefined) return reportReceipt(options, NO_MISSION);
  await sendStatement(options, 'closure', { robot, mission });
}

function found(what: string, written: string, table: object): string {
  const names = new Names(Object.keys(table));
  const name = names.find(written);
  if (name === undefined) throw new InputError(names.unknown(what, written));
  return name;
}

export async function runAnswer(
  actionName: string,
  argName: string,
  written: string,
  options: StatementOptions & { readonly for: number; readonly site?: string },
): Promise<void> {
  const site = options.site === undefined ? (await folderOf(options)).site() : readSite(options.site);
  const action = found('action', actionName, site.actions);
  const { args } = site.actions[action] as ActionType;
  const arg = found(`argument of ${action}`, argName, args);
  const type = args[arg] as ArgType;
  const isStructured = type.type !== 'text' && /^\s*[[{]/.test(written);
  const document = Document.of(isStructured ? `value: ${written}` : { value: written }).at('value');
  const value = new Values(site).readArg(type, document.parse(field.argValue), document);
  document.finish();
  const { robot, mission } = await statusFor(options);
  if (!mission) return reportReceipt(options, NO_MISSION);
  await sendStatement(options, 'answer', {
    robot,
    mission: mission.id,
    action,
    arg,
    value,
    expires: Date.now() + options.for,
  });
}
