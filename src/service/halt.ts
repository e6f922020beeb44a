import { type Receipt, refusal } from '../gate/decision.ts';
import type { RobotLink } from '../gate/driver.ts';
import { messageOf } from '../world/input-error.ts';
import type { GateFolder } from './folder.ts';
import { folderAt, type Where, withGate } from './reach.ts';

/** Milliseconds after which a gate that has not answered, perhaps because its process is frozen, is gone around. */
const HALT_PATIENCE = 500;

/** Halts through the gate. If the gate cannot be opened, it still stops the robot; if the robot is out of reach, it still latches. */
export async function haltGate(where: Where, why: string | undefined): Promise<Receipt> {
  const around = setTimeout(() => void stopAround(() => folderAt(where)), HALT_PATIENCE);
  try {
    return await withGate(where, 'robot', (gate) => gate.halt(why)).finally(() => clearTimeout(around));
  } catch (error) {
    const folder = await folderAt(where);
    const stopped = await stopDirectly(folder).then(
      () => 'The robot was told to stop',
      (fault) => `The robot was NOT reached (${messageOf(fault)})`,
    );
    const latched = await withGate(folder, 'record', (gate) => gate.halt(why)).catch(() => undefined);
    const latch = latched?.accepted ? 'the halt is latched' : `the halt is NOT latched: ${messageOf(error)}`;
    return refusal('storage_failed', `${stopped}, and ${latch}.`);
  }
}

/** Stops a robot without its gate. False if it was not reached, as behind a driver that only the gate's process has. */
export async function stopAround(find: () => GateFolder | Promise<GateFolder>): Promise<boolean> {
  try {
    const folder = await find();
    if (!/^(?:mqtts?|wss?):/i.test(folder.config.driver)) return false;
    await stopDirectly(folder);
    return true;
  } catch {
    return false;
  }
}

async function stopDirectly(folder: GateFolder): Promise<void> {
  const driver = await (await import('./host.ts')).driverOf(folder, false);
  const ignore = (): void => {};
  const deaf: RobotLink = { state: ignore, outcome: ignore, observe: ignore, halt: ignore };
  try {
    await driver.start(deaf);
    await driver.stop();
  } finally {
    await driver.close();
  }
}
