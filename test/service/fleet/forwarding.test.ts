import { expect, it } from 'vitest';
import { carriesStop } from '../../../src/service/fleet/forwarding.ts';

const tool = (name, args = {}) => ({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } });

it.each([
  ['/stop', {}, true],
  ['/actions?wait=1', { action: 'drive', args: { speed: 0 } }, true],
  ['/actions', { action: 'drive', args: { speed: 0.1 } }, false],
  ['/mcp', tool('stop'), true],
  ['/mcp', tool('drive', { speed: 0 }), true],
  ['/mcp', tool('navigate', { to: 'stop' }), false],
  ['/plans', { action: 'stop' }, false],
])('a replica knows whether a POST to %s of %j must stop a robot whose holder is frozen', (target, body, isStop) => {
  expect(carriesStop({ method: 'POST' }, target, JSON.stringify(body))).toBe(isStop);
});
