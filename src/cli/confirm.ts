import { InputError } from '../world/input-error.ts';

/** Asks on the terminal. The answer is empty if the person ends the input instead. */
export async function askLine(question: string): Promise<string> {
  const { createInterface } = await import('node:readline/promises');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const ended = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  const answer = await Promise.race([terminal.question(question).catch(() => ''), ended]);
  terminal.close();
  return answer.trim();
}

/** Without a terminal nobody has read what is to be signed, so that takes `--yes`. */
export async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) throw new InputError('There is no terminal to ask on. Read the above, then add --yes.');
  return /^y(es)?$/i.test(await askLine(`${question} [y/N] `));
}
