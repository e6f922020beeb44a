import { createInterface } from 'node:readline/promises';
import { InputError } from '../world/input-error.ts';

/** Asks on the terminal. The answer is empty if the person ends the input instead. */
export async function askLine(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const ended = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  const answer = await Promise.race([terminal.question(question).catch(() => ''), ended]);
  terminal.close();
  return answer.trim();
}

/** The prompt goes to standard error, since standard output may be a token on its way to a file. */
export async function askSecret(message: string): Promise<string> {
  const { default: password } = await import('@inquirer/password');
  try {
    return await password({ message }, { output: process.stderr });
  } catch {
    throw new InputError('no passphrase was given');
  }
}
