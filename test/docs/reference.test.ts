import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { expect, it } from 'vitest';
import { DENIAL_REASONS, REASONS, REFUSALS } from '../../src/gate/decision.ts';
import { WEIGHTS } from '../../src/mission/violation.ts';
import { commands, nameOf } from '../support/command-tree.ts';
import { tableOf } from '../support/manual.ts';

const codeIn = (cell) => cell.split('`').filter((_, index) => index % 2 === 1);
const SOURCES = readdirSync('src', { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => ({ file, text: readFileSync(`src/${file}`, 'utf8') }));

it('lists every reason, in order of precedence, and every weight', () => {
  const listed = (corner) => tableOf('docs/decisions.md', corner).flatMap(([cell]) => codeIn(cell));
  expect(listed('denied')).toEqual(DENIAL_REASONS);
  expect([...listed('allowed or pending'), ...listed('denied')]).toEqual(REASONS);
  expect(listed('reason')).toEqual(REFUSALS);
  const weights = tableOf('docs/decisions.md', 'part').map(([part, weight]) => [part, Math.round(weight * 100)]);
  expect(Object.fromEntries(weights)).toEqual(WEIGHTS);
});

it('lists every command with its arguments and options', () => {
  const usageOf = (argument) => {
    const word = `${argument.name().toUpperCase()}${argument.variadic ? '…' : ''}`;
    return argument.required ? word : `[${word}]`;
  };
  const real = commands.map((command) => [
    [nameOf(command), ...command.registeredArguments.map(usageOf)].join(' '),
    command.options.flatMap(({ long }) => (long === '--json' ? [] : [long])).sort(),
  ]);
  const listed = tableOf('docs/cli.md', 'command').map(([usage, , options]) => [
    codeIn(usage)[0],
    codeIn(options).sort(),
  ]);
  expect(Object.fromEntries(listed)).toEqual(Object.fromEntries(real));
  expect(commands.filter(({ options }) => !options.some(({ long }) => long === '--json')).map(nameOf)).toEqual(['mcp']);
});

it('lists every environment variable', () => {
  const read = new Set(SOURCES.flatMap(({ text }) => text.match(/AUTHGUARD_(?!MODEL|ATTACKER)[A-Z_]+/g) ?? []));
  const listed = tableOf('docs/cli.md', 'variable').flatMap(([cell]) => codeIn(cell));
  expect(new Set(listed.filter((name) => !name.endsWith('…')))).toEqual(read);
});

/** For each row of the limits, where in `src/` each of its numbers is set: the start of a path, and a name. */
const LIMITS = {
  'a YAML or JSON file': 'authoring:MAX_FILE_BYTES world:MAX_DEPTH authoring:MAX_ALIASED',
  'scenarios in JSON Lines': 'authoring:MAX_SCENARIO_BYTES',
  'a plan file': 'cli:MAX_PLAN_BYTES',
  'a Python plan': 'protocols:MAX_PYTHON_LENGTH gate:MAX_REHEARSED',
  'a map': 'authoring:MAX_PIXELS',
  'a mission': 'mission:MAX_GRANTS',
  'an action': 'world:MAX_ACTION_BYTES world:MAX_DEPTH mission:MAX_WAYPOINTS',
  'a token or statement': 'signing:MAX_ENVELOPE_BYTES',
  'a dry run': 'gate:MAX_REHEARSED',
  'running at once': 'gate:MAX_RUNNING',
  'waiting for approval': 'gate:MAX_PENDING approval:APPROVAL_WINDOW',
  'signed answers': 'gate:KEPT_ANSWERS',
  'requests for more authority': 'gate:KEPT_PETITIONS gate:MAX_PETITION',
  'robot state': 'gate:MAX_STATE_KEYS world/state:MAX_LENGTH',
  'records waiting for the disk': 'gate:MAX_BACKLOG',
  'one commit': 'gate:COMMIT_DEADLINE',
  'denials and idle stops with a record each': 'gate:BURST gate:RATE',
  'observations with a record each': 'gate:BURST gate:RATE',
  'an observation in its record': 'gate:KEPT_LENGTH',
  'an action or an MCP message': 'world:MAX_ACTION_BYTES',
  'a plan': 'frontends:MAX_PLAN_BYTES frontends:MAX_PLAN_ACTIONS frontends:MAX_CHECKING',
  'state, an outcome or an observation': 'frontends/http/robot-routes:maxBytes',
  'a statement from a caller with no token of the gate': 'frontends/http:strangerBytes',
  'time to send headers; a whole request': 'frontends:HEADERS_DEADLINE frontends:REQUEST_DEADLINE',
  connections: 'frontends:MAX_CONNECTIONS',
  'pipelined requests': 'frontends:MAX_PIPELINED',
  'event streams': 'frontends:MAX_STREAMS frontends/http:MAX_UNREAD_BYTES',
  'a frame': 'protocols:MAX_FRAME_BYTES',
  clients: 'frontends:MAX_CONNECTIONS',
  subscriptions: 'frontends/rosbridge:MAX_SUBSCRIPTIONS frontends/rosbridge:OPENINGS_A_SECOND',
  'a slow reader': 'frontends:MAX_UNSENT_DATA',
  "a dispatcher's message": 'protocols/vda:MAX_MESSAGE_BYTES protocols/vda:MAX_NODES protocols/vda:MAX_ACTIONS',
};
const UNITS = { KiB: 2 ** 10, MiB: 2 ** 20, s: 1000, minutes: 60_000 };

it('gives the limits that the code has', () => {
  const constant = (where) => {
    const [path, name] = where.split(':');
    const setting = new RegExp(`\\b${name}(?: =|:) (\\d[\\d_ *]*)[;,]`);
    const [sum] = SOURCES.flatMap(({ file, text }) => (file.startsWith(path) && setting.exec(text)?.[1]) || []);
    return sum ? runInNewContext(sum) : `src/${path} sets no ${name}`;
  };
  const numbersIn = (cell) =>
    [...cell.matchAll(/(\d+(?:,\d{3})*) ?(\w*)/g)].map(
      ([, digits, unit]) => digits.replaceAll(',', '') * (UNITS[unit] ?? 1),
    );
  const shown = tableOf('docs/formats.md', 'what').map(([what, limit]) => [what, numbersIn(limit)]);
  const real = Object.entries(LIMITS).map(([what, places]) => [what, places.split(' ').map(constant)]);
  expect(shown.filter(([, numbers]) => numbers.length > 0)).toEqual(real);
});

it('points from the paper and the guarantees to code and tests that exist', () => {
  const paper = tableOf('docs/paper.md', 'in the paper');
  const code = paper.flatMap(([, cell]) => codeIn(cell));
  const tests = [...paper, ...tableOf('SECURITY.md', 'guarantee')].flatMap(([, , cell]) => codeIn(cell));
  expect(Math.min(code.length, tests.length)).toBeGreaterThan(15);
  expect(code.filter((path) => !existsSync(path.startsWith('bench/') ? path : `src/${path}`))).toEqual([]);
  expect(tests.filter((path) => !existsSync(`test/${path}${path.endsWith('/') ? '' : '.test.ts'}`))).toEqual([]);
});
