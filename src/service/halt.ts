import { type Receipt, refusal } from '../gate/decision.ts';
import type { RobotLink } from '../gate/driver.ts';
import { messageOf } from '../world/input-error.ts';
import type { GateFolder } from './folder.ts';
import { folderAt, type Where, withGate } from './reach.ts';

/** Halts through the gate. If the gate cannot be opened, it still stops the robot; if the robot is out of reach, it still latches. */
export async function haltGate(where: Where, why: string | undefined): Promise<Receipt> {
  try {
    return await withGate(where, 'robot', (gate) => gate.halt(why));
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

export async function stopDirectly(folder: GateFolder): Promise<void> {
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
