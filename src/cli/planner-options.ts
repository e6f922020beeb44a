import { type Command, InvalidArgumentError, Option } from 'commander';
import { FEEDBACK_LEVELS } from '../gate/decision.ts';

function rate(text: string): number {
  if (!(Number(text) > 0 && Number(text) < Infinity)) throw new InvalidArgumentError('A rate is a number above 0.');
  return Number(text);
}

/** The options of every command that serves a planner. */
export function addPlannerOptions(command: Command): Command {
  const feedback = new Option('--feedback <level>', 'how much of a decision the planner is told');
  return command
    .option('--max-rate <number>', "the planner's requests a second; a stop is exempt", rate, 1000)
    .addOption(feedback.choices(FEEDBACK_LEVELS).default('message'));
}

/** Resolves when the process is asked to end. Asking again does not cut short the stopping of the robot. */
export function signalled(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
  });
}
