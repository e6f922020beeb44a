import { expect, test } from 'vitest';
import { checkExposure, listenersOn } from '../../src/service/doctor-rosbridge.ts';

test('doctor tells a listener on loopback from any other', () => {
  const table = (address, state = '0A') => `  sl  local_address\n   0: ${address}:2382 00000000:0000 ${state} 0`;
  const zeros = '0'.repeat(16);
  for (const address of ['0100007F', `${zeros}FFFF00000100007F`, `${zeros}0000000001000000`]) {
    expect(listenersOn(9090, table(address))).toEqual([true]);
  }
  for (const address of ['00000000', '7F01A8C0', zeros + zeros]) {
    expect(listenersOn(9090, table(address))).toEqual([false]);
  }
  expect(listenersOn(9091, table('00000000'))).toEqual([]);
  expect(listenersOn(9090, table('00000000', '01'))).toEqual([]);
  expect(checkExposure('ws://robot.invalid:9090')).toMatchObject([{ verdict: 'fail' }]);
});
