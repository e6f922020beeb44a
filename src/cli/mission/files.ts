import { existsSync, writeFileSync } from 'node:fs';
import { checkMission, completeMission, type Signing } from '../../authoring/mission.ts';
import { Document } from '../../authoring/reader/document.ts';
import { readText } from '../../authoring/reader/text-file.ts';
import { readSite } from '../../authoring/site.ts';
import { readStatement } from '../../gate/statements.ts';
import type { Mission } from '../../mission/mission.ts';
import { InputError } from '../../world/input-error.ts';
import type { Site } from '../../world/site.ts';
import type { JsonOption } from '../output.ts';

export interface SiteOption extends JsonOption {
  readonly site?: string;
}

export function siteFile({ site }: SiteOption): string {
  if (site === undefined && !existsSync('site.yaml')) throw new InputError('name the site file with --site');
  return site ?? 'site.yaml';
}

/** A mission from a token or from a mission file. */
export interface Opened {
  readonly file: string;
  readonly mission: Mission;
  /** A token carries its own meaning, so it has a site only if one was named. */
  readonly site: Site | undefined;
  readonly token?: string;
  /** The line of a grant, by its number, or of a key. */
  readonly lineOf: (part: number | string | undefined) => number | undefined;
}

const isToken = (text: string): boolean => /^\s*\{/.test(text) && text.includes('"payloadType"');

/** The signature is not checked. */
export function readToken(file: string, text: string = readText(file)): Mission {
  const statement = readStatement(text);
  if ('refusal' in statement) throw new InputError({ file, message: statement.message });
  if (statement.kind !== 'mission')
    throw new InputError({ file, message: `is a signed ${statement.kind}, not a mission` });
  return statement.payload;
}

/** `known` is the site, if it has been read already. */
export function openMission(file: string, options: SiteOption, now: number = Date.now(), known?: Site): Opened {
  const text = readText(file);
  if (!isToken(text))
    return openFile(Document.of(text, file), known ?? readSite(siteFile(options)), { now, issuer: '' });
  const site = options.site === undefined ? undefined : (known ?? readSite(options.site));
  return { file, mission: readToken(file, text), site, token: text, lineOf: () => undefined };
}

export function openFile(document: Document, site: Site, signing: Signing): Opened {
  const { draft, origins } = checkMission(document, site);
  const lineOf: Opened['lineOf'] = (part) => {
    if (typeof part !== 'number') return part === undefined ? undefined : document.at(part).line;
    return (origins[part] ?? document.at('allow', part - origins.length)).line;
  };
  const id = signing.id ?? draft.id ?? (signing.issuer ? undefined : 'unsigned');
  return { file: document.file ?? '', mission: completeMission(draft, { ...signing, id }), site, lineOf };
}

/** A slip of the hand must not replace a key or a mission file. */
export function checkTokenPath(file: string): void {
  const text = existsSync(file) ? readText(file) : '';
  if (text.trim() && !isToken(text))
    throw new InputError({ file, message: 'exists and is not a token; choose another --out' });
}

export function writeToken(file: string, token: string): void {
  writeFileSync(file, `${token}\n`);
}
