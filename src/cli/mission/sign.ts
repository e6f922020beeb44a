import { format, parse } from 'node:path';
import { diff } from '../../authoring/analysis/diff.ts';
import { Document } from '../../authoring/reader/document.ts';
import { readSite } from '../../authoring/site.ts';
import { summarise } from '../../authoring/summary.ts';
import { signMission } from '../../gate/statements.ts';
import { type Mission, missionSchema } from '../../mission/mission.ts';
import { canonical, MAX_ENVELOPE_BYTES } from '../../signing/envelope.ts';
import type { SigningKey } from '../../signing/keys.ts';
import { InputError } from '../../world/input-error.ts';
import { READ_ONCE } from '../../world/read-once.ts';
import { confirm } from '../confirm.ts';
import { EXIT, type JsonOption, report, say, sayJson, warn } from '../output.ts';
import { loadSigningKey } from '../signing-key.ts';
import { checkTokenPath, type Opened, openFile, readToken, type SiteOption, siteFile, writeToken } from './files.ts';
import { diffText, type LintReport, lintReport } from './review.ts';

export interface SigningOptions extends JsonOption {
  readonly key: string;
  readonly out?: string;
  readonly yes?: boolean;
}

interface Signed extends Pick<LintReport, 'findings'> {
  readonly token: string;
  readonly summary: string;
}

/** Shows what the very bytes to be signed grant, and signs them only if the operator agrees. */
export async function reviewAndSign(
  opened: Opened,
  before: Mission | undefined,
  key: SigningKey,
  options: SigningOptions,
): Promise<Signed | undefined> {
  const bytes = canonical(opened.mission);
  // Base64 takes four characters for three bytes, and the envelope a few hundred more.
  if ((Buffer.byteLength(bytes) * 4) / 3 + 1000 > MAX_ENVELOPE_BYTES) {
    throw new InputError({
      file: opened.file,
      message: `its token would be larger than ${MAX_ENVELOPE_BYTES / 2 ** 20} MiB`,
    });
  }
  const mission = missionSchema.parse(JSON.parse(bytes), READ_ONCE);
  const summary = summarise(mission);
  const { text: warnings, findings } = lintReport({ ...opened, mission });
  const text = [
    summary,
    warnings,
    before && diffText(diff(before, mission, { site: opened.site, now: mission.issued })),
  ]
    .filter(Boolean)
    .join('\n\n');
  // The question is asked on standard error, and what it is about must not be lost in a redirect.
  if (!options.yes || options.out === '-') warn(`${text}\n`);
  else if (!options.json) say(`${text}\n`);
  if (options.yes || (await confirm('Sign this?'))) return { token: signMission(mission, key), summary, findings };
  warn('Nothing was signed.');
  process.exitCode = EXIT.refused;
  return undefined;
}

export async function runSign(file: string, options: SiteOption & SigningOptions & { update?: string }): Promise<void> {
  const out = options.out ?? format({ ...parse(file), base: undefined, ext: '.token' });
  const [site, document] = [readSite(siteFile(options)), Document.read(file)];
  const before = options.update === undefined ? undefined : readToken(options.update);
  if (out !== '-') checkTokenPath(out);
  const key = await loadSigningKey(options.key);
  const written = openFile(document, site, { now: Date.now(), issuer: key.public.id });
  const mission = before ? nextVersion(written.mission, before, document) : written.mission;
  if (mission.expires <= mission.issued) document.at('starts').fail('the mission has expired already');

  const signed = await reviewAndSign({ ...written, mission }, before, key, options);
  if (!signed) return;
  const { token, ...shown } = signed;
  const { id, version, robot, starts, expires } = mission;
  const result = { id, version, robot, starts, expires, ...shown };
  if (out === '-') return options.json ? sayJson({ token, ...result }) : say(token);
  writeToken(out, token);
  report(options, { file: out, ...result }, `Signed ${out}. Next: authguard mission activate ${out}`);
}

function nextVersion(mission: Mission, { id, version, robot }: Mission, document: Document): Mission {
  const isWritten = (key: string): boolean => document.at(key).value !== undefined;
  if (isWritten('id') && mission.id !== id) document.at('id').fault(`the token to update has the id ${id}`);
  if (isWritten('version') && mission.version <= version)
    document.at('version').fault(`must be above ${version}, the token's`);
  if (mission.robot !== robot) document.at('robot').fault(`the token to update is for ${robot}`);
  document.finish();
  return { ...mission, id, version: Math.max(mission.version, version + 1) };
}
