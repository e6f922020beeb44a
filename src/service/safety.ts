import { loadMaps } from '../authoring/maps/site-maps.ts';
import { createSafety, type SafetyOptions } from '../safety/rules.ts';
import type { Safety } from '../safety/safety.ts';
import type { Site } from '../world/site.ts';
import { outsideChecker } from './outside-checker.ts';

/** The site's safety check, with the maps, masks, rule modules and outside checkers that the site names. */
export async function openSafety(site: Site, added: Omit<SafetyOptions, 'maps'> = {}): Promise<Safety> {
  const { rules: files = [], checkers: outside = [] } = site.safety;
  const rules = await Promise.all(files.map(async (file) => (await import('./rule-modules.ts')).importRules(file)));
  const checkers = outside.map((each, at) =>
    outsideChecker(each, outside.length > 1 ? `checker-${at + 1}` : 'checker'),
  );
  return createSafety(site, {
    maps: loadMaps(site),
    rules: [...rules.flat(), ...(added.rules ?? [])],
    checkers: [...checkers, ...(added.checkers ?? [])],
  });
}
