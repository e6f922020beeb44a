import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { remoteControls } from '../../src/service/controls.ts';
import { workplace } from '../support/simulated-gate.ts';

test('an owner that dies in the middle of an answer fails the call, and not the whole command', async () => {
  const path = workplace().path('control.sock');
  const owner = createServer((socket) => {
    socket.write('{"id":0,"result":"serve"}\n');
    socket.once('data', () => socket.end('{"id":1,"result":{"rob'));
  }).listen(path);
  onTestFinished(() => void owner.close());
  await once(owner, 'listening');
  const { controls } = await remoteControls(connect(path));
  await expect(controls.status()).rejects.toThrow('ended before it answered');
});
