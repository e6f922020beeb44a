import { pathToFileURL } from 'node:url';
import { loadMaps } from '../authoring/maps/site-maps.ts';
import type { SafetyRule } from '../safety/rule.ts';
import { createSafety, type SafetyOptions } from '../safety/rules.ts';
import type { Safety } from '../safety/safety.ts';
import { InputError } from '../world/input-error.ts';
import { isName } from '../world/names.ts';
import type { Site } from '../world/site.ts';
import { outsideChecker } from './outside-checker.ts';

function isRule(value: unknown): value is SafetyRule {
  const rule = value as Partial<SafetyRule> | null | undefined;
  return isName(rule?.name) && typeof rule.check === 'function';
}

/** The site file is trusted configuration, and so is the code that it names. */
async function importRules(file: string): Promise<SafetyRule[]> {
  const module: { default?: unknown } = await import(pathToFileURL(file).href).catch((error: Error) => {
    throw new InputError({ file, message: `this safety rule cannot be loaded: ${error.message}` });
  });
  const rules = [module.default].flat();
  if (rules.length > 0 && rules.every(isRule)) return rules;
  throw new InputError({ file, message: 'the default export must be a rule, { name, check }, or a list of rules' });
}

/** The site's safety check, with the maps, masks, rule modules and outside checkers that the site names. */
export async function openSafety(site: Site, added: Omit<SafetyOptions, 'maps'> = {}): Promise<Safety> {
  const { rules: files = [], checkers: outside = [] } = site.safety;
  const rules = (await Promise.all(files.map(importRules))).flat();
  const checkers = outside.map((each, at) =>
    outsideChecker(each, outside.length > 1 ? `checker-${at + 1}` : 'checker'),
  );
  return createSafety(site, {
    maps: loadMaps(site),
    rules: [...rules, ...(added.rules ?? [])],
    checkers: [...checkers, ...(added.checkers ?? [])],
  });
}
