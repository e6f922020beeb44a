import { join } from 'node:path';
import { runCommand } from './command.ts';
import { neverStale } from './never-stale.ts';
import { scratchFolder } from './scratch.ts';

/** A folder that lasts for one test, and the built command run in it. */
export function workplace() {
  const folder = scratchFolder();
  const authguard = (...args) => runCommand(folder, args);
  async function must(...args) {
    const { status, stdout, stderr } = await authguard(...args);
    if (status !== 0) throw new Error(`${args.join(' ')} exited ${status}: ${stdout}${stderr}`);
    return stdout;
  }
  return { path: (name) => join(folder, name), authguard, must };
}

/** Makes a gate on the simulator there, as a user would. */
export async function simulatedGate(site, robot, { must, authguard } = workplace()) {
  await must('key', 'new', 'operator', '--no-passphrase');
  const made = await must('init', 'gate', '--robot', robot, '--site', site, '--operator', 'operator.pub', '--json');
  const copy = JSON.parse(made).site;
  neverStale(copy);
  return {
    async activate(mission) {
      await must(
        'mission',
        'sign',
        mission,
        '--site',
        copy,
        '--key',
        'operator.key',
        '--yes',
        '--out',
        'mission.token',
      );
      await must('mission', 'activate', 'mission.token');
    },
    async run(plan, ...options) {
      const { stdout, ...result } = await authguard('run', plan, '--json', ...options);
      return {
        ...result,
        decisions: stdout
          .split('\n')
          .filter(Boolean)
          .map((line) => JSON.parse(line)),
      };
    },
    status: async () => JSON.parse(await must('status', '--json')),
  };
}
