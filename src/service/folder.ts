import { readSite } from '../authoring/site.ts';
import type { Site } from '../world/site.ts';
import { GateFiles } from './gate-files.ts';

/** A gate's files with its site. Auditing needs no site, and starts sooner without the code that reads one. */
export class GateFolder extends GateFiles {
  readonly #sites: Map<string, Site>;

  /** Folders that are given the same `sites` read a site file that they share, and its maps, only once. */
  constructor(path: string, sites = new Map<string, Site>()) {
    super(path);
    this.#sites = sites;
  }

  site(): Site {
    const file = this.locate(this.config.site);
    return this.#sites.getOrInsertComputed(file, () => readSite(file));
  }
}
