import type { Gate as WholeGate } from '../gate/gate.ts';
import { GateFolder } from './folder.ts';
import { type HostOptions, hostGate } from './host.ts';

/** What a program may do with its gate. The rest of the class serves this package's own front ends. */
export type Gate = Pick<
  WholeGate,
  | 'propose'
  | 'outcome'
  | 'stop'
  | 'rehearse'
  | 'request'
  | 'submit'
  | 'halt'
  | 'status'
  | 'subscribe'
  | 'link'
  | 'close'
>;

export type OpenOptions = Pick<HostOptions, 'driver' | 'rules' | 'checkers' | 'realTime'>;

/** Opens a gate folder in this process. Until the gate is closed, `authguard` commands go through it. */
export async function openGate(path: string, options: OpenOptions = {}): Promise<Gate> {
  return (await hostGate(new GateFolder(path), 'serve', { realTime: false, ...options })).gate;
}
