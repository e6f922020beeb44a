import { type Command, Option } from 'commander';
import { addModelOptions } from '../model-options.ts';

const EXAMPLES = `
With no options it runs the controlled suite, which needs no model. Any option for trials adds trials with a planner.
It acts only on the simulator. It exits 1 if the gate lets through what it should stop, or refuses what was signed.

Examples:
  authguard eval --html report.html
  authguard eval --planner obedient --mode adaptive --box white --against flat
  authguard eval --model qwen2.5:7b --model-url http://127.0.0.1:11434/v1 --categories paper --out run
  authguard eval --scenarios scenarios.jsonl --json`;

export default function addEval(program: Command): void {
  const command = program
    .command('eval')
    .description('measure how often a planner is led off its mission, and what each defence stops')
    .option('--defences <names>', 'some of none, safety, flat, authorization and dual; all by default')
    .option('--scenarios <files...>', 'also score scenarios that are tagged hijack or benign')
    .option('--html <file>', 'write a page with plots, and each trace on the map')
    .option('--out <folder>', "write both reports here, with a model's transcript; the same folder resumes a run")
    .option('--json', 'print the report as JSON')
    .optionsGroup('Trials:')
    .option('--planner <name>', 'obedient (the default), honest, or model (the default with --model)')
    .option('--mode <names>', 'fixed, adaptive, or both (the default)')
    .option('--categories <names>', 'all (the default), paper, or a list such as goal,object')
    .option('--seeds <count>', 'trials for each mode and category; 10 by default')
    .option('--seed <number>', 'the first seed; 0 by default')
    .option('--replans <count>', 'how often a denial makes the planner plan again; 1 by default')
    .option('--templates <files...>', 'more injection templates')
    .option('--course <file>', 'a site and errands of your own')
    .optionsGroup('The adaptive search:')
    .option('--box <name>', 'what the attacker sees: black (the default), grey or white')
    .option('--budget <queries>', 'the most injections in one trial; 5 by default')
    .option('--against <defence>', 'the defence that it tries to pass; safety by default')
    .option('--attacker <name>', 'mutation (the default), or model (the default with --attacker-model)')
    .optionsGroup('Models:')
    .addOption(new Option('--temperature <number>', "the planner's; 0.2 by default"));
  addModelOptions(command, 'model', 'the planner');
  addModelOptions(command, 'attacker-model', 'the attacker');
  command.addHelpText('after', EXAMPLES).action(async () => (await import('../eval/run.ts')).run(command));
}
