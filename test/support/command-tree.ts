import { readdirSync } from 'node:fs';
import { Command } from 'commander';

export const program = new Command('authguard');
for (const file of readdirSync('src/cli/commands').sort())
  (await import(`../../src/cli/commands/${file.replace('.ts', '')}.ts`)).default(program);

const leavesOf = (command) => (command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command]);
export const commands = leavesOf(program);
export const nameOf = (command) => (command.parent === program ? '' : `${nameOf(command.parent)} `) + command.name();

/** What is wrong with the words after `authguard`. A mention may leave out what a whole command line needs. */
export function faultsOf(line, { isWhole }) {
  const words = line.replace(/"[^"]*"|'[^']*'/g, 'TEXT').split(/\s+/);
  let command = program;
  while (command.commands.length > 0 && /^[a-z]/.test(words[0] ?? '')) {
    const word = words.shift();
    command = command.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
    if (!command) return [`${line}: no command ${word}`];
  }
  const known = ['--help', ...command.options.map(({ long }) => long)];
  const needed = command.options.filter(({ mandatory }) => isWhole && mandatory).map(({ long }) => long);
  return [
    ...words.filter((word) => word.startsWith('--') && !known.includes(word)).map((word) => `${line}: no ${word}`),
    ...needed.filter((option) => !words.includes(option)).map((option) => `${line}: lacks ${option}`),
  ];
}
