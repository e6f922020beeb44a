import type { StepStatus } from '../gate/status.ts';

/** Done steps that stay in view before the first that is not. */
const CONTEXT = 2;

/** The part of a long mission that a person is shown, with each step's number. A finished one shows its end. */
export function stepWindow(steps: readonly StepStatus[], most: number): (StepStatus & { number: number })[] {
  const next = steps.findIndex((step) => step.status !== 'done');
  const from = Math.max(0, Math.min(next < 0 ? Infinity : next - CONTEXT, steps.length - most));
  return steps.slice(from, from + most).map((step, index) => ({ ...step, number: from + index + 1 }));
}
