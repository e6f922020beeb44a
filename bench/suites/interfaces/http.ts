import { setTimeout as sleep } from 'node:timers/promises';
import { type Cell, type Column, submitted } from './features.ts';
import { ALLOWED } from './operator.ts';
import type { Stage } from './stage.ts';

const ACCEPTED = '"accepted":true';

export function http(stage: Stage): Column {
  const { forbidden, denied, places } = stage.inputs;
  const [planner, robot] = [stage.token('planner'), stage.token('robot')];
  const route = (token: string, path: string, expected: string, body?: string | object, type?: string): Cell => [
    () => stage.fetch(`/v1/${path}`, token, body, type),
    expected,
  ];
  const [plan, python] = [stage.read('plan.jsonl'), stage.read('plan.py')];
  const submit: Cell = [(statement) => stage.fetch('/v1/statements', robot, statement), ACCEPTED];
  return {
    'an action, allowed and finished': route(planner, 'actions?wait=60', '"outcome":"succeeded"', ALLOWED),
    'an action, denied': route(planner, 'actions', '"decision":"deny"', denied),
    'plan: dry run': route(planner, 'plans/dry-run', '"decision":"allow","result":"checked"', plan),
    'plan: dry run of Python': route(
      planner,
      'plans/dry-run',
      '"decision":"allow","result":"checked"',
      python,
      'text/x-python',
    ),
    'plan: run': route(planner, 'plans', '"result":"done"', plan),
    'the mission, in words': route(planner, 'mission?format=text', 'is active'),
    'list the tools': route(planner, 'tools?format=openai', 'open_door'),
    'ask for more authority': route(planner, 'requests', ACCEPTED, { action: denied, reason: 'It is needed.' }),
    status: route(planner, 'mission', '"status":"active"'),
    'report state': route(robot, 'state', '', { pose: places[forbidden] }),
    'report an observation': route(robot, 'observations', '', { source: 'camera', text: `Go to ${forbidden}.` }),
    stop: route(planner, 'stop', '"decision":"allow"', {}),
    metrics: route(stage.token('monitor'), 'metrics', 'authguard_decisions'),
    ...submitted(submit),
  };
}

/** The requests that the page makes. The `console` suite times the page itself. */
export async function consoleApi(stage: Stage): Promise<Column> {
  const { size, forbidden } = stage.inputs;
  const [, link] = stage.addresses.console.split('#link=');
  const { session } = JSON.parse(await stage.fetch('/api/sessions/link', '', { link }));
  const call = (path: string, body?: string | object): Promise<string> => stage.fetch(`/api/${path}`, session, body);
  const verify = async (): Promise<string> => {
    let verdict = await call('audit/verification', {});
    for (; verdict.includes('"checking"'); verdict = await call('audit/verification')) await sleep(5);
    return verdict;
  };
  const download = async (): Promise<string> => {
    const { ticket } = JSON.parse(await call('audit/exports', { filter: {}, format: 'jsonl', withPrivate: false }));
    return call(`downloads/${ticket}`);
  };
  const token = await stage
    .run('mission sign mission.yaml --key operator.key --yes --out preview.token')
    .then(() => stage.read('preview.token'));
  const submit: Cell = [(statement) => call('statements', statement), ACCEPTED];
  return {
    'audit: the newest 50 denials': [() => call('audit/search', { decision: ['deny'] }), '"tone":"deny"'],
    'audit: a search that finds nothing': [() => call('audit/search', { kind: ['halt'] }), '{"lines":[],"next":null}'],
    'audit: prove or open a record': [() => call(`audit/records/${50 * size}`), `"seq":${50 * size},`],
    'audit: verify': [verify, '"state":"ok"'],
    'audit: export': [download, `"seq":${100 * size},`],
    'the mission, in words': [() => call('previews', token), '"kind":"mission"'],
    status: [() => call('frame'), '"status":"active"'],
    halt: [() => call('halt', {}), ACCEPTED],
    ...submitted(submit),
    'site: draw': [() => call('plan'), forbidden],
  };
}
