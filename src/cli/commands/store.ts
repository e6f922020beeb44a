import { type Command, Option } from 'commander';
import { folderOf, type GateOption, gateOption, jsonOption } from '../gate-option.ts';
import { report } from '../output.ts';

export default function store(program: Command): void {
  program
    .command('store')
    .description("change where a gate's log is kept")
    .command('move')
    .description('move a log from SQLite to PostgreSQL, and check it there; the gate must not be running')
    .argument('<url>', 'postgres://USER@HOST:5432/DATABASE')
    .addOption(gateOption())
    .addOption(new Option('--fleet <folder>', 'move every robot of this fleet, in place of one gate'))
    .addOption(jsonOption())
    .addHelpText('after', '\nExample:\n  authguard store move postgres://authguard@db.example/authguard --gate gate')
    .action(move);
}

async function move(url: string, options: GateOption & { readonly fleet?: string }): Promise<void> {
  const [{ moveStore, moveFleetStore, MOVED_LOG }, { FleetFolder }] = await Promise.all([
    import('../../service/fleet/move-store.ts'),
    import('../../service/fleet/fleet-folder.ts'),
  ]);
  const moved =
    options.fleet === undefined
      ? { robots: 1, records: await moveStore(await folderOf(options), url) }
      : await moveFleetStore(new FleetFolder(options.fleet), url);
  const whose = moved.robots === 1 ? '' : ` of ${moved.robots} robots`;
  const text = `Moved ${moved.records} records${whose} to PostgreSQL, where they verify. ${MOVED_LOG} is the old file, and can be deleted.`;
  report(options, moved, text);
}
