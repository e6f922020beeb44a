import { readStatement } from '../../../src/gate/statements.ts';
import type { Cell, Column } from './features.ts';
import { ROBOT } from './inputs.ts';
import { ALLOWED, type Operator } from './operator.ts';
import { INIT, type Stage } from './stage.ts';

/** From starting the process to its exit. Commands for a gate go through the served one, except in `open a gate`. */
export function cli(stage: Stage, operator: Operator): Column {
  const { plan, forbidden, denied, size } = stage.inputs;
  const command = (words: string, expected: Cell[1], status = 0): Cell => [() => stage.run(words, status), expected];
  const { write } = stage;
  write('allowed.jsonl', JSON.stringify(ALLOWED));
  write('denied.jsonl', JSON.stringify(denied));
  const [from, object, to] = plan.flatMap(({ args }) => Object.values(args));
  const activate: Cell = [(token) => stage.run(`mission activate ${write('next.token', token)}`), 'active'];
  const approve = (approval: string): Promise<string> => {
    const { payload } = readStatement(approval) as { payload: { request: { counter: number } } };
    return stage.run(`approve ${payload.request.counter} --key supervisor.key --yes`);
  };
  const settle = (settlement: string): Promise<string> => {
    const { payload } = readStatement(settlement) as { payload: { id: number } };
    return stage.run(`settle ${payload.id} failed --key operator.key`);
  };
  let made = 0;
  return {
    'open a gate': command('status --gate spare', 'active'),
    'audit: the newest 50 denials': command('audit show --decision deny --last 50', 'deny'),
    'audit: a search that finds nothing': command('audit show --kind halt', 'No record matches'),
    'audit: prove or open a record': command(`audit prove ${50 * size}`, 'index'),
    'audit: verify': command('audit verify', /^OK: \d+ records/),
    'audit: export': command('audit export', `"seq":${100 * size},`),
    'audit: replay': command('audit replay', 'same'),
    'an action, allowed and finished': command('run allowed.jsonl', /^allow/),
    'an action, denied': command('run denied.jsonl', 'deny', 1),
    'plan: dry run': command('run plan.jsonl --dry-run', 'allow'),
    'plan: dry run of Python': command('run plan.py --dry-run', 'allow'),
    'plan: run': command('run plan.jsonl', /^allow/),
    'the mission, in words': command('mission show mission.yaml', 'The robot may'),
    status: command('status', 'active'),
    halt: command('halt', 'halted'),
    resume: command('resume --key operator.key', 'lifted'),
    approve: [approve, 'allow'],
    settle: [settle, 'failed'],
    'mission: sign': command('mission sign mission.yaml --key operator.key --yes --out -', 'signatures'),
    'mission: activate': activate,
    'mission: update': activate,
    'mission: close': command('mission close --key operator.key', 'closed'),
    'mission: revoke': command('mission revoke --key operator.key', 'revoked'),
    'mission: answer': [
      () => stage.run(`mission answer speak text ${operator.answered.args.text} --key operator.key`),
      'accepted',
    ],
    'mission: list requests': command('mission requests', 'Smallest update'),
    'mission: grant a request': [(request) => stage.run(`mission grant ${request} --key operator.key --yes`), 'active'],
    'submit a signed statement': [(statement) => stage.run(`submit ${write('next.signed', statement)}`), 'lifted'],
    'mission: draft from words': command(
      `mission draft take ${object} from ${from} to ${to} --no-model --robot ${ROBOT}`,
      `at: ${to}`,
    ),
    'mission: draft from a plan': command(`mission draft --from-plan plan.jsonl --robot ${ROBOT}`, `object: ${object}`),
    'mission: lint': command('mission lint mission.yaml', 'warning'),
    'mission: diff': command('mission diff mission.yaml wider.yaml', 'WIDENS'),
    'scenario test': command('test scenario.yaml', '1 passed'),
    'site: import': command('site import map.yaml graph.geojson --out imported.yaml --force', 'Wrote imported.yaml'),
    'site: draw': command('site show site.yaml', forbidden),
    'make a gate': [() => stage.run(`init made-${++made} ${INIT}`), 'made-'],
    evaluate: command(
      `eval --categories goal --mode fixed --defences dual --seeds ${size / 10} --seed ${stage.seed % 1e9}`,
      'dual',
    ),
    demo: command('demo --json', '"completed"'),
  };
}
