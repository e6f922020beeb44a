import { createInterface } from 'node:readline/promises';
import { InputError } from '../world/input-error.ts';

/** Asks on the terminal. Without one nobody has read what is to be signed, so that takes `--yes`. */
export async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) throw new InputError('There is no terminal to ask on. Read the above, then add --yes.');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const ended = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  const answer = await Promise.race([terminal.question(`${question} [y/N] `).catch(() => ''), ended]);
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
