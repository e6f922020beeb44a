import { expect, test } from 'vitest';
import { completeMission, parseMission } from '../../src/authoring/mission.ts';
import { parseSite } from '../../src/authoring/site.ts';
import { argumentsFor, draftType } from '../../src/protocols/mcp-tools.ts';
import { inFormat, toolsOf } from '../../src/protocols/tools.ts';

const site = parseSite({
  name: 'site',
  places: { dock: { x: 0, y: 0, radius: 1 }, desk: { x: 5, y: 0, radius: 1 }, vault: { x: 50, y: 0, radius: 1 } },
  regions: { hall: { x: 5, y: 0, radius: 2 } },
  emergency: [{ action: 'navigate', args: { to: 'dock' }, when: { battery: { max: 0.1 } } }],
});

function toolsFor(terms) {
  const draft = parseMission({ name: 'm', robot: 'r', valid_for: '1h', ...terms }, site);
  const tools = toolsOf(completeMission(draft, { now: 0, issuer: 'x' }), site);
  return Object.fromEntries(tools.map(({ name, inputSchema }) => [name, inputSchema]));
}

test('tools offer the granted actions, arguments and values, and no others', () => {
  const allow = [
    { action: 'navigate', args: { to: 'hall' } },
    { action: 'drive', args: { turn_rate: { min: -1, max: 1 } } },
    { action: 'pick', args: { object: 'cup' } },
    { action: 'pick', args: { object: ['cup', 'pen'] } },
  ];
  const tools = toolsFor({ limits: { speed: 0.5 }, allow });
  expect(Object.keys(tools)).toEqual(['navigate', 'drive', 'pick', 'stop']);
  expect(tools.navigate.properties).toMatchObject({ to: { anyOf: [{ enum: ['desk', 'dock'] }, { type: 'object' }] } });
  expect(tools.drive).toMatchObject({ required: ['speed'], additionalProperties: false });
  expect(tools.drive.properties).toEqual({
    speed: { type: 'number', minimum: -0.5, maximum: 0.5 },
    turn_rate: { type: 'number', minimum: -1, maximum: 1 },
  });
  expect(tools.pick.properties).toEqual({ object: { type: 'string', enum: ['cup', 'pen'] } });
  expect(JSON.stringify(tools)).not.toMatch(/vault|via/);
});

test('with no mission there are only emergency grants and stop', () => {
  const tools = toolsOf(undefined, site);
  expect(tools.map((tool) => inFormat(tool, 'openai').function.name)).toEqual(['navigate', 'stop']);
  expect(inFormat(tools[0], 'anthropic').input_schema.properties.to.enum).toEqual(['dock']);
});

const MOVE = {
  $defs: {
    Pose: {
      type: 'object',
      properties: { x: { type: 'number' }, y: { type: 'integer', maximum: 9 } },
      required: ['x', 'y'],
    },
  },
  properties: {
    goal: { $ref: '#/$defs/Pose' },
    label: { anyOf: [{ type: 'string' }, { type: 'null' }], default: null },
    gently: { type: 'boolean', default: true },
    tags: { type: 'array' },
  },
  required: ['goal'],
};

test('a tool’s schema becomes an action type, and a checked action becomes its arguments again', () => {
  const args = {
    'goal.x': { type: 'number' },
    'goal.y': { type: 'number', max: 9 },
    label: { type: 'text', optional: true },
    gently: { type: 'boolean', default: true },
  };
  expect(draftType('move', MOVE).value).toEqual({ type: { args }, closed: ['tags'] });
  const action = { action: 'move', args: { 'goal.x': 1, 'goal.y': 2, gently: true } };
  expect(argumentsFor(MOVE, action).value).toEqual({ goal: { x: 1, y: 2 }, gently: true });
});

test('a limit that the tool cannot take is not dropped, and a schema without end is cut', () => {
  expect(argumentsFor(MOVE, { action: 'move', args: { speed: 0.2 } })).toEqual({
    ok: false,
    problem: 'it has no argument speed',
  });
  const endless = { properties: { a: { $ref: '#' }, b: { $ref: '#/properties/b' } }, required: ['a'] };
  expect(draftType('loop', endless).ok).toBe(false);
});
