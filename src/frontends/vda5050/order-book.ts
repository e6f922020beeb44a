import type { Edge, Node, Order, VdaAction, VehicleError } from '../../protocols/vda5050/messages.ts';
import { type Task, Unfit } from '../../protocols/vda5050/tasks.ts';

const MAX_TASKS = 1024;
const MAX_ENDED_ACTIONS = 256;
const MAX_ERRORS = 16;

export type ActionStatus = 'WAITING' | 'RUNNING' | 'FINISHED' | 'FAILED';

interface ActionState {
  readonly actionId: string;
  readonly actionType: string;
  readonly actionStatus: ActionStatus;
}

const isOpen = ({ actionStatus }: ActionState): boolean => actionStatus === 'WAITING' || actionStatus === 'RUNNING';

/** A dispatcher's order, kept as a vehicle would keep it. It holds no authority: the gate decides each task. */
export class OrderBook {
  readonly tasks: Task[] = [];
  /** Those not yet reached. */
  nodes: Node[] = [];
  #edges: Edge[] = [];
  #order = { orderId: '', orderUpdateId: 0 };
  #last = { nodeId: '', sequenceId: 0 };
  #errors: VehicleError[] = [];
  readonly #actions = new Map<string, ActionState>();

  get orderId(): string {
    return this.#order.orderId;
  }

  /** Section 6.6.2 of the standard. An order that was taken before changes nothing. */
  take({ orderId, orderUpdateId, nodes, edges }: Order, tasks: readonly Task[], isAtStart: boolean): void {
    const [first, ...rest] = nodes as [Node, ...Node[]];
    const isUpdate = orderId === this.#order.orderId;
    if (isUpdate && orderUpdateId === this.#order.orderUpdateId) return;
    if (isUpdate && orderUpdateId < this.#order.orderUpdateId)
      throw new Unfit('orderUpdateError', 'A later update of this order was already taken.');
    const base = this.nodes.filter(({ released }) => released);
    const end = base.at(-1) ?? this.#last;
    if (isUpdate && (first.nodeId !== end.nodeId || first.sequenceId !== end.sequenceId))
      throw new Unfit('orderUpdateError', 'An update must start at the last released node.');
    if (!isUpdate && this.nodes.length + this.tasks.length > 0)
      throw new Unfit('orderError', 'Another order is under way. Update it, or cancel it first.');
    if (base.length === 0 && !isAtStart) throw new Unfit('noRouteError', 'The vehicle is not at the first node.');
    if (this.tasks.length + tasks.length > MAX_TASKS || base.length > MAX_TASKS)
      throw new Unfit('orderError', `At most ${MAX_TASKS} nodes or actions may wait.`);
    if (!isUpdate) {
      this.#actions.clear();
      this.#last = first;
    }
    this.#order = { orderId, orderUpdateId };
    this.#errors = [];
    this.nodes = [...base, ...rest];
    this.#edges = [...this.#edges.filter(({ released }) => released), ...edges];
    for (const task of tasks) {
      // An update repeats the node that it starts from, with that node's actions.
      if (task.source && task.node === first && this.#actions.has(task.source.actionId)) continue;
      this.tasks.push(task);
      if (task.source) this.mark(task.source, 'WAITING');
    }
  }

  reach(node: Node): void {
    this.#last = node;
    this.nodes = this.nodes.filter(({ sequenceId }) => sequenceId > node.sequenceId);
    this.#edges = this.#edges.filter(({ sequenceId }) => sequenceId > node.sequenceId);
  }

  knows({ actionId }: VdaAction): boolean {
    return this.#actions.has(actionId);
  }

  mark({ actionId, actionType }: VdaAction, actionStatus: ActionStatus): void {
    this.#actions.set(actionId, { actionId, actionType, actionStatus });
    if (this.#actions.size <= MAX_ENDED_ACTIONS + this.tasks.length) return;
    for (const [id, state] of this.#actions) if (!isOpen(state) && this.#actions.delete(id)) break;
  }

  /** Gives up what is left of the order. */
  drop(): void {
    for (const { source } of this.tasks.splice(0)) if (source) this.mark(source, 'FAILED');
    this.nodes = [];
    this.#edges = [];
  }

  /** It stays in the state until an order is taken. */
  complain(errorType: string, errorDescription: string, references: Record<string, unknown>): void {
    const errorReferences = Object.entries(references)
      .filter(([, value]) => typeof value === 'string' || typeof value === 'number')
      .map(([referenceKey, value]) => ({ referenceKey, referenceValue: String(value).slice(0, 256) }));
    const error = { errorType, errorLevel: 'WARNING', errorDescription, errorReferences };
    this.#errors = [...this.#errors.slice(1 - MAX_ERRORS), error];
  }

  /** Its part of a state message. */
  state(): object {
    return {
      ...this.#order,
      lastNodeId: this.#last.nodeId,
      lastNodeSequenceId: this.#last.sequenceId,
      nodeStates: this.nodes.map(({ nodeId, sequenceId, released }) => ({ nodeId, sequenceId, released })),
      edgeStates: this.#edges.map(({ edgeId, sequenceId, released }) => ({ edgeId, sequenceId, released })),
      actionStates: [...this.#actions.values()],
      errors: this.#errors,
    };
  }
}
