import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { readFile } from '../authoring/reader/document.ts';
import * as field from '../authoring/reader/fields.ts';
import type { LogReader, Store } from '../gate/store.ts';
import { publicKeyFromPem, publicKeyToPem, signingKeyFromFile } from '../signing/key-file.ts';
import type { PublicKey, SigningKey } from '../signing/keys.ts';
import { openSqliteReader, openSqliteStore } from '../store/sqlite.ts';
import type { SqliteThread } from '../store/sqlite-thread.ts';
import { InputError } from '../world/input-error.ts';
import { CONTROL_SOCKET } from './control-socket.ts';

export const FOLDER_VERSION = 1;

export const FILES = {
  config: 'gate.yaml',
  site: 'site',
  log: 'log.db',
  logKey: 'log.key',
  logPublicKey: 'log.pub',
  sealKey: 'seal.key',
  plannerToken: 'planner.token',
  robotToken: 'robot.token',
  control: CONTROL_SOCKET,
} as const;

/** Paths start from the gate folder. */
const configSchema = z.strictObject({
  version: z.literal(FOLDER_VERSION, `this program reads gate folders of version ${FOLDER_VERSION}`),
  /** The name of the log, which its checkpoints carry. */
  id: field.text,
  robot: field.name,
  site: field.text,
  driver: field.text,
  /** A file of settings for the driver, such as its mappings. */
  driver_settings: field.text.optional(),
  /** The URL of a PostgreSQL database. Without one, the log is a file in the folder. */
  store: field.text.optional(),
  anchor: z.strictObject({
    file: field.text,
    witness: z.strictObject({ url: field.text, key: field.text }).optional(),
  }),
  /** Where alerts are posted. */
  webhook: field.text.optional(),
});
export type GateConfig = z.infer<typeof configSchema>;

/** One robot's gate on disk: its configuration, its own keys, and its log. Whoever can write here administers it. */
export class GateFiles {
  readonly path: string;
  readonly config: GateConfig;
  #logKey: SigningKey | undefined;

  constructor(path: string) {
    this.path = resolve(path);
    if (!existsSync(this.locate(FILES.config))) {
      const advice = existsSync(this.locate('fleet.yaml'))
        ? `It is a fleet: use \`authguard fleet\`, or --gate ${join(path, 'robots/NAME')}.`
        : 'Name one with --gate, or make one with `authguard init`.';
      throw new InputError({ file: path, message: `is not a gate folder. ${advice}` });
    }
    this.config = readFile(join(path, FILES.config), configSchema);
  }

  locate(path: string): string {
    return resolve(this.path, path);
  }

  logKey(): SigningKey {
    this.#logKey ??= signingKeyFromFile(this.#read(FILES.logKey));
    return this.#logKey;
  }

  logPublicKey(): PublicKey {
    const pem = this.#read(FILES.logPublicKey);
    try {
      // The public half of a private key is never weak, and checking that takes longer than verifying a short log.
      if (pem === publicKeyToPem(this.logKey().public)) return this.logKey().public;
    } catch {
      // An auditor's copy of the folder has no private key.
    }
    return publicKeyFromPem(pem);
  }

  sealKey(): Buffer {
    const key = Buffer.from(this.#read(FILES.sealKey), 'base64');
    if (key.length !== 32) throw new InputError({ file: this.locate(FILES.sealKey), message: 'is not a 32-byte key' });
    return key;
  }

  bearerToken(holder: 'planner' | 'robot'): string {
    const file = holder === 'planner' ? FILES.plannerToken : FILES.robotToken;
    const token = this.#read(file).trim();
    // An emptied file must not become a credential that everyone has.
    if (token.length < 16)
      throw new InputError({ file: this.locate(file), message: 'is too short to be a credential' });
    return token;
  }

  /** In a fleet, a PostgreSQL log is opened for a `replica`, and a SQLite log shares a `thread`. */
  async openStore({ replica, thread }: { replica?: string; thread?: SqliteThread } = {}): Promise<Store> {
    const { store, id } = this.config;
    if (store === undefined) return openSqliteStore(this.locate(FILES.log), thread);
    return (await import('../store/postgres.ts')).openPostgresStore(store, id, replica);
  }

  /** Safe beside a running gate. */
  async openReader(): Promise<LogReader> {
    const { store, id } = this.config;
    if (store === undefined) return openSqliteReader(this.locate(FILES.log));
    return (await import('../store/postgres.ts')).openPostgresReader(store, id);
  }

  #read(file: string): string {
    return readFileSync(this.locate(file), 'utf8');
  }
}
