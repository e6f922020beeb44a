import { randomBytes } from 'node:crypto';
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { stringify } from 'yaml';
import { filesOfSite } from '../authoring/maps/site-maps.ts';
import { readSite } from '../authoring/site.ts';
import { publicKeyToPem, signingKeyToFile } from '../signing/key-file.ts';
import { generateKey, type PublicKey } from '../signing/keys.ts';
import type { Person } from '../signing/trust.ts';
import { InputError } from '../world/input-error.ts';
import { createAnchor } from './anchors/anchor.ts';
import { GateFolder } from './folder.ts';
import { FILES, FOLDER_VERSION, type GateConfig } from './gate-files.ts';
import { type Host, hostGate } from './host.ts';
import { settleSimulatorUrl } from './simulation.ts';

export interface InitOptions {
  readonly robot: string;
  /** The path of the site file. It is copied into the folder, with the files that it names. */
  readonly site: string;
  readonly people: readonly { readonly person: Person; readonly key: PublicKey }[];
  readonly driver?: string;
  /** The path of the driver's settings file. It is copied into the folder. */
  readonly driverSettings?: string;
  readonly anchor?: string;
  readonly witness?: GateConfig['anchor']['witness'];
  readonly webhook?: string;
  /** The URL of a PostgreSQL database for the log. */
  readonly store?: string;
  /** For a robot of a fleet, whose site and settings are the fleet's own copies, and are not copied again. */
  readonly fleet?: { readonly isAnchorBeside: boolean; open(root: string): Promise<Host> };
}

export const isInside = (folder: string, path: string): boolean => {
  const way = relative(folder, path);
  return way.split(/[\\/]/)[0] !== '..' && !isAbsolute(way);
};

/** Makes a gate folder, or leaves nothing behind. */
export async function initGate(path: string, options: InitOptions): Promise<GateFolder> {
  const root = resolve(path);
  const existed = existsSync(root);
  if (existed && readdirSync(root).length > 0) {
    throw new InputError({ file: path, message: 'exists and is not empty. A gate folder is never overwritten.' });
  }
  const { fleet, store } = options;
  const siteFiles = fleet ? [resolve(options.site)] : siteFilesOf(options.site);
  const key = generateKey();
  const mark = key.public.id.slice(0, 16);
  const anchor = resolve(options.anchor ?? join(root, '..', `${basename(root)}.${mark.slice(0, 8)}.anchor`));
  if (isInside(root, anchor)) {
    throw new InputError({
      file: anchor,
      message: 'is inside the gate folder, where a restored backup would replace it',
    });
  }
  const id = `authguard/${encodeURIComponent(options.robot)}/${mark}`;
  await createAnchor({ target: anchor, origin: id, key });
  try {
    mkdirSync(root, { recursive: true });
    chmodSync(root, 0o700);
    const write = (file: string, text: string): void =>
      writeFileSync(join(root, file), text, { mode: 0o600, flush: true });
    write(FILES.logKey, signingKeyToFile(key));
    write(FILES.logPublicKey, publicKeyToPem(key.public));
    write(FILES.sealKey, `${randomBytes(32).toString('base64')}\n`);
    for (const file of [FILES.plannerToken, FILES.robotToken])
      write(file, `${randomBytes(32).toString('base64url')}\n`);
    const { driver = 'sim:', driverSettings, witness, webhook } = options;
    const keep = (name: string, files: readonly string[]): string =>
      fleet ? relative(root, files[0] as string) : copyInto(root, name, files);
    const config: GateConfig = {
      version: FOLDER_VERSION,
      id,
      robot: options.robot,
      site: keep(FILES.site, siteFiles),
      driver: settleDriverUrl(driver, options.site),
      driver_settings: driverSettings && keep('driver', [resolve(driverSettings)]),
      store,
      anchor: { file: options.anchor && !fleet?.isAnchorBeside ? anchor : relative(root, anchor), witness },
      webhook,
    };
    write(FILES.config, stringify(config, { lineWidth: 0 }));
    const host = await (fleet?.open(root) ?? hostGate(new GateFolder(root), 'brief'));
    await enrol(host, options.people);
    return host.folder;
  } catch (error) {
    const made = existed ? readdirSync(root).map((name) => join(root, name)) : [root];
    for (const each of [...made, anchor]) rmSync(each, { recursive: true, force: true });
    throw aboutOriginal(error, join(root, 'driver'), options.driverSettings);
  }
}

/** The driver read the gate's copy of its settings, which is gone. The person must mend their own file. */
function aboutOriginal(error: unknown, copies: string, original: string | undefined): unknown {
  if (!(error instanceof InputError) || !original) return error;
  const copy = join(copies, basename(original));
  return new InputError(error.problems.map((each) => (each.file === copy ? { ...each, file: original } : each)));
}

export const siteFilesOf = (site: string): string[] => [resolve(site), ...filesOfSite(readSite(site))];

export const settleDriverUrl = (url: string, site: string): string =>
  /^sim\b/i.test(url) ? settleSimulatorUrl(url, site) : url;

/** Keeps the files' places relative to each other. Returns the new path of the first. */
export function copyInto(root: string, name: string, files: readonly string[]): string {
  let shared = dirname(files[0] as string);
  while (!files.every((file) => isInside(shared, file)) && shared !== dirname(shared)) shared = dirname(shared);
  const copies = files.map((file) => join(name, relative(shared, file)));
  for (const [index, file] of files.entries()) cpSync(file, join(root, copies[index] as string), { dereference: true });
  return copies[0] as string;
}

async function enrol(host: Host, people: InitOptions['people']): Promise<void> {
  try {
    for (const { person, key } of people) {
      const { accepted, message } = await host.gate.trust({ change: 'add', person, key });
      if (!accepted) throw new InputError(`${person.name} cannot be trusted: ${message}`);
    }
  } finally {
    await host.close();
  }
}
