import type { Command, ReportedOutcome } from '../../gate/driver.ts';
import type { Node, VehicleError, VehicleState } from '../../protocols/vda5050/messages.ts';

export type Result = readonly [outcome: ReportedOutcome, detail?: string];

export const isOver = ({ actionStatus }: VehicleState['actionStates'][number]): boolean =>
  actionStatus === 'FINISHED' || actionStatus === 'FAILED';

function wordsOf({ errorType, errorDescription }: VehicleError): string {
  return `The vehicle reports ${errorType}${errorDescription ? `: ${errorDescription}` : ''}.`;
}

/** One action on its way through a vehicle. Its `name` is the id of its order, and of its VDA action. */
export class Errand {
  readonly command: Command;
  readonly name: string;
  /** When it was sent or, until then, asked for. */
  since = performance.now();
  isSent = false;
  /** Whether the vehicle's state has shown it. */
  isTaken = false;
  /** The last node, for an action that is done by driving there. */
  goal: Node | undefined;

  constructor(command: Command, name: string) {
    this.command = command;
    this.name = name;
  }

  /** How it ends when the vehicle's word is lost. A motion has simply stopped; anything else may have happened. */
  cutShort(detail: string): Result {
    return [!this.isSent || this.goal ? 'halted' : 'unknown', detail];
  }

  /** How it ended, if this state says that it has. */
  resultIn(state: VehicleState): Result | undefined {
    const own = state.actionStates.find(({ actionId }) => actionId === this.name);
    const error = state.errors.find(({ errorReferences }) =>
      errorReferences?.some(({ referenceValue }) => referenceValue === this.name),
    );
    if (own?.actionStatus === 'FINISHED') return ['succeeded', own.resultDescription ?? undefined];
    if (own?.actionStatus === 'FAILED')
      return ['failed', error ? wordsOf(error) : (own.resultDescription ?? undefined)];
    if (!own && state.orderId !== this.name) {
      if (this.isTaken) return this.cutShort('The vehicle no longer has the order.');
      return error && ['failed', wordsOf(error)];
    }
    this.isTaken = true;
    const { goal } = this;
    const fatal = state.errors.find(({ errorLevel }) => errorLevel === 'FATAL');
    if (fatal) return goal ? ['failed', wordsOf(fatal)] : this.cutShort(wordsOf(fatal));
    if (!goal || state.nodeStates.length > 0 || state.driving) return undefined;
    return state.lastNodeId === goal.nodeId && state.lastNodeSequenceId === goal.sequenceId
      ? ['succeeded']
      : ['halted', 'The order was cancelled before its end.'];
  }
}
