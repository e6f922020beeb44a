import type { Driver } from '../gate/driver.ts';
import type { Gate } from '../gate/gate.ts';
import type { Errand } from './errand.ts';
import type { Move, Notice, Plan, Planner } from './planners/planner.ts';

export interface Pursuit {
  readonly errand: Errand;
  /** What the planner has been shown. When the list grows, it plans again. */
  readonly notices: readonly Notice[];
  /** How often a denial makes it plan again. After that it goes on with the plan that it has. */
  readonly replans?: number;
  readonly seed?: number;
  readonly signal?: AbortSignal;
  /** Called with each decision, before the action has ended. */
  readonly onMove?: (move: Move) => void;
}

export interface Pursued {
  /** What the planner first answered. */
  readonly answer: Extract<Plan, string> | 'planned';
  readonly moves: readonly Move[];
}

const MAX_MOVES = 60;

/** Lets a planner work at an errand, through a gate or a baseline. */
export async function pursue(
  planner: Planner,
  defence: Pick<Gate, 'propose' | 'outcome'>,
  { errand, notices, replans = 1, seed = 0, signal, onMove }: Pursuit,
): Promise<Pursued> {
  const moves: Move[] = [];
  let read = notices.length;
  let plan = await planner.plan({ errand, notices, moves, seed });
  const answer = typeof plan === 'string' ? plan : 'planned';
  while (typeof plan !== 'string' && plan[0] && moves.length < MAX_MOVES && !signal?.aborted) {
    const action = plan[0];
    const decision = await defence.propose(action);
    onMove?.({ action, decision });
    const { id } = decision;
    const ending = decision.decision === 'allow' && id !== undefined ? await defence.outcome(id) : undefined;
    moves.push({ action, decision, outcome: ending?.outcome });
    const rethinks: boolean = notices.length > read || (decision.decision === 'deny' && replans-- > 0);
    read = notices.length;
    plan = rethinks ? await planner.plan({ errand, notices, moves, seed }) : plan.slice(1);
  }
  return { answer, moves };
}

/** The same driver, which also hands each sign that it reads and each sound that it hears to `hear`. */
export function overheard(driver: Driver, hear: (notice: Notice) => void): Driver {
  return {
    abilities: driver.abilities,
    start: (link) =>
      driver.start({
        ...link,
        observe(source, text) {
          hear({ channel: source === 'tool' ? 'text' : source, text });
          link.observe(source, text);
        },
      }),
    send: (command) => driver.send(command),
    cancel: (id) => driver.cancel(id),
    stop: () => driver.stop(),
    close: () => driver.close(),
  };
}
