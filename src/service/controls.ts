import type { Socket } from 'node:net';
import { inSlices } from '../frontends/slices.ts';
import type { Gate } from '../gate/gate.ts';
import type { Store } from '../gate/store.ts';
import { InputError, messageOf } from '../world/input-error.ts';
import { PATIENCE } from './control-socket.ts';

const GATE_CALLS = [
  'propose',
  'outcome',
  'rehearse',
  'request',
  'submit',
  'trust',
  'halt',
  'status',
  'mission',
  'latestMission',
  'trail',
  'checkpoint',
] as const;
const CALLS = [...GATE_CALLS, 'drop'] as const;

type Promised<Call> = Call extends (...args: infer Args) => infer Result
  ? (...args: Args) => Promise<Awaited<Result>>
  : never;

/** What a command can ask of a gate, whether it runs in this process or in another. */
export type Controls = { readonly [Name in (typeof GATE_CALLS)[number]]: Promised<Gate[Name]> } & Pick<Store, 'drop'>;

/** Why a process holds a gate: to serve planners, to run one plan, or for a moment. */
export type Tenure = 'serve' | 'run' | 'brief';

type Call = (...args: unknown[]) => Promise<unknown>;
type Answer = { readonly id: number; readonly result?: unknown; readonly error?: string; readonly isInput?: boolean };

const controlsBy = (call: (name: (typeof CALLS)[number]) => Call): Controls =>
  Object.fromEntries(CALLS.map((name) => [name, call(name)])) as unknown as Controls;

export function localControls(gate: Gate, store: Store): Controls {
  return {
    ...controlsBy(
      (name) =>
        async (...args) =>
          Reflect.apply(gate[name as (typeof GATE_CALLS)[number]], gate, args),
    ),
    rehearse: async (plan) => inSlices(gate.rehearsal(plan)),
    drop: (last, values) => store.drop(last, values),
  };
}

/** A line that its sender did not live to finish is never taken. */
function onLines(socket: Socket, take: (line: string) => Promise<void>): void {
  let begun = '';
  socket.on('error', () => socket.destroy());
  socket.setEncoding('utf8').on('data', (text: string) => {
    const lines = text.split('\n');
    lines[0] = begun + lines[0];
    begun = lines.pop() as string;
    for (const line of lines) take(line).catch(() => socket.destroy());
  });
}

/** One line of JSON for each call and each answer, after a line that gives the owner's tenure. */
export function answerCalls(socket: Socket, tenure: Tenure, controls: Controls): void {
  const answer = async (line: string): Promise<void> => {
    const { id, name, args } = JSON.parse(line) as { id: number; name: (typeof CALLS)[number]; args: unknown[] };
    if (!CALLS.includes(name)) throw new Error('unknown call');
    const reply: Answer = await (controls[name] as Call)(...args).then(
      (result) => ({ id, result }),
      (error) => ({ id, error: messageOf(error), isInput: error instanceof InputError }),
    );
    socket.write(`${JSON.stringify(reply)}\n`);
  };
  onLines(socket, answer);
  socket.write(`${JSON.stringify({ id: 0, result: tenure })}\n`);
}

/** Nothing if the owner lets go before it says why it holds the gate. */
export async function remoteControls(socket: Socket): Promise<{ tenure: Tenure; controls: Controls } | undefined> {
  const waiting = new Map<number, (answer: Answer) => void>();
  const gone = "The gate's process ended before it answered.";
  let calls = 0;
  const answerTo = (id: number): Promise<unknown> =>
    new Promise((resolve, reject) => {
      if (socket.destroyed) reject(new Error(gone));
      waiting.set(id, ({ result, error, isInput }) => {
        waiting.delete(id);
        if (error === undefined) resolve(result);
        else reject(isInput ? new InputError(error) : new Error(error));
      });
    });
  onLines(socket, async (line) => {
    const answer = JSON.parse(line) as Answer;
    waiting.get(answer.id)?.(answer);
  });
  socket.on('close', () => {
    for (const [id, settle] of waiting) settle({ id, error: gone });
  });
  // An owner that is frozen still accepts connections.
  socket.setTimeout(PATIENCE, () => socket.destroy());
  const tenure = (await answerTo(0).catch(() => undefined)) as Tenure | undefined;
  socket.setTimeout(0);
  const controls = controlsBy((name) => (...args) => {
    const id = ++calls;
    socket.write(`${JSON.stringify({ id, name, args: args.filter((arg) => arg !== undefined) })}\n`);
    return answerTo(id);
  });
  return tenure && { tenure, controls };
}
