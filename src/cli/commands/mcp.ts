import { once } from 'node:events';
import type { Command } from 'commander';
import type { DeskOptions } from '../../frontends/desk.ts';
import { folderOf, type GateOption, gateOption } from '../gate-option.ts';
import { signalled } from '../interrupt.ts';
import { EXIT, warn } from '../output.ts';
import { addPlannerOptions } from '../planner-options.ts';

export default function mcp(program: Command): void {
  const command = program
    .command('mcp')
    .description('be an MCP server on standard input and output, for a planner that starts its own')
    .addOption(gateOption());
  addPlannerOptions(command)
    .addHelpText(
      'after',
      `
If the gate is being served, this goes through that process, and its options apply.

Example, in an MCP client's configuration:
  {"mcpServers": {"robot": {"command": "authguard", "args": ["mcp", "--gate", "/path/to/gate"]}}}`,
    )
    .action(run);
}

async function run(options: GateOption & DeskOptions): Promise<void> {
  const [folder, { reachGateway }] = await Promise.all([folderOf(options), import('../../service/serve-mcp.ts')]);
  const interrupted = signalled();
  const { socket, close } = await reachGateway(folder, options);
  process.stdin.pipe(socket).pipe(process.stdout);
  const lost = new Promise((resolve) => socket.on('close', () => resolve(!process.stdin.readableEnded)));
  if (await Promise.race([interrupted, lost, once(process.stdin, 'error').then(() => false)])) {
    warn('The gate has closed the connection.');
    process.exitCode = EXIT.refused;
  }
  process.stdin.destroy();
  await close();
}
