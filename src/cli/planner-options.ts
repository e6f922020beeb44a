import { type Command, Option } from 'commander';
import { FEEDBACK_LEVELS } from '../gate/decision.ts';
import { positiveNumber } from './option-values.ts';

/** The options of every command that serves a planner. */
export function addPlannerOptions(command: Command): Command {
  const feedback = new Option('--feedback <level>', 'how much of a decision the planner is told');
  return command
    .option('--max-rate <number>', "the planner's requests a second; a stop is exempt", positiveNumber, 1000)
    .addOption(feedback.choices(FEEDBACK_LEVELS).default('message'));
}
