import { InputError } from '../world/input-error.ts';

/** Without a terminal nobody has read what is to be signed, so that takes `--yes`. */
export async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) throw new InputError('There is no terminal to ask on. Read the above, then add --yes.');
  const { askLine } = await import('./prompts.ts');
  return /^y(es)?$/i.test(await askLine(`${question} [y/N] `));
}
