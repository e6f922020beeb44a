import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { readFile } from '../../authoring/reader/document.ts';
import * as field from '../../authoring/reader/fields.ts';
import { InputError } from '../../world/input-error.ts';
import type { Site } from '../../world/site.ts';
import { GateFolder } from '../folder.ts';

export const FLEET_VERSION = 1;
export const FLEET_FILES = { config: 'fleet.yaml', token: 'fleet.token', robots: 'robots' } as const;

/** A robot's name is also a folder, a part of a URL and a level of an MQTT topic. */
export const ROBOT_NAME = /^[A-Za-z\d][\w.-]{0,63}$/;

/** What a robot gets when it is added. Paths start from the fleet folder. */
const configSchema = z.strictObject({
  version: z.literal(FLEET_VERSION, `this program reads fleet folders of version ${FLEET_VERSION}`),
  /** Replicas of one fleet find each other by it. */
  id: field.text,
  site: field.text,
  driver: field.text,
  driver_settings: field.text.optional(),
  store: field.text.optional(),
  /** The folder of the robots' anchors. */
  anchors: field.text,
  webhook: field.text.optional(),
});
export type FleetConfig = z.infer<typeof configSchema>;

/** Many gate folders around one copy of the site. Each is a whole gate, so every one-robot command works on it. */
export class FleetFolder {
  readonly path: string;
  readonly config: FleetConfig;
  readonly sites = new Map<string, Site>();
  readonly #gates = new Map<string, GateFolder>();

  constructor(path: string) {
    this.path = resolve(path);
    if (!existsSync(this.locate(FLEET_FILES.config)))
      throw new InputError({ file: path, message: 'is not a fleet folder. Make one with `authguard fleet init`.' });
    this.config = readFile(join(path, FLEET_FILES.config), configSchema);
  }

  locate(...path: string[]): string {
    return resolve(this.path, ...path);
  }

  robots(): string[] {
    const { compare } = new Intl.Collator('en', { numeric: true });
    return readdirSync(this.locate(FLEET_FILES.robots), { withFileTypes: true })
      .filter((entry) => !entry.isFile() && ROBOT_NAME.test(entry.name))
      .map(({ name }) => name)
      .sort(compare);
  }

  gate(robot: string): GateFolder {
    const gate = this.#gates.get(robot) ?? new GateFolder(this.locate(FLEET_FILES.robots, robot), this.sites);
    const file = gate.path;
    if (gate.config.robot !== robot) throw new InputError({ file, message: `is the gate of ${gate.config.robot}` });
    if (gate.config.store !== this.config.store)
      throw new InputError({ file, message: 'has another store than its fleet. Finish `authguard store move`.' });
    this.#gates.set(robot, gate);
    return gate;
  }

  /** It lets replicas and operators read status, halt, and carry signed statements. It grants nothing. */
  token(): string {
    const file = this.locate(FLEET_FILES.token);
    const token = readFileSync(file, 'utf8').trim();
    if (token.length < 16) throw new InputError({ file, message: 'is too short to be a credential' });
    return token;
  }
}
