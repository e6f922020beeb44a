import { stopDirectly } from '../halt.ts';
import type { FleetFolder } from './fleet-folder.ts';

/** Stops a robot without its gate. False if it was not reached, as behind a driver that only the gate's process has. */
export async function stopAround(fleet: FleetFolder, robot: string): Promise<boolean> {
  try {
    const folder = fleet.gate(robot);
    if (!/^(?:mqtts?|wss?):/i.test(folder.config.driver)) return false;
    await stopDirectly(folder);
    return true;
  } catch {
    return false;
  }
}
