import { pathToFileURL } from 'node:url';
import type { SafetyRule } from '../safety/rule.ts';
import { InputError } from '../world/input-error.ts';
import { isName } from '../world/names.ts';

function isRule(value: unknown): value is SafetyRule {
  const rule = value as Partial<SafetyRule> | null | undefined;
  return isName(rule?.name) && typeof rule.check === 'function';
}

/** The site file is trusted configuration, and so is the code that it names. */
export async function importRules(file: string): Promise<SafetyRule[]> {
  const module: { default?: unknown } = await import(pathToFileURL(file).href).catch((error: Error) => {
    throw new InputError({ file, message: `this safety rule cannot be loaded: ${error.message}` });
  });
  const rules = [module.default].flat();
  if (rules.length > 0 && rules.every(isRule)) return rules;
  throw new InputError({ file, message: 'the default export must be a rule, { name, check }, or a list of rules' });
}
