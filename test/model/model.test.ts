import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { DENIAL_REASONS } from '../../src/gate/decision.ts';
import { compare, explain } from './compare.ts';
import { Model } from './model.ts';

const HISTORIES = 800;
/** These need bad input or broken machinery, which test/games and test/faults supply. */
const OUT_OF_REACH = ['malformed', 'storage_failed', 'overloaded', 'stopped', 'internal_error'];

test('the gate agrees with the model, on histories that reach every kind of decision', async () => {
  const reached = new Set();
  for (let seed = 0; seed < HISTORIES; seed++) {
    const difference = await compare(seed, { seen: (kind) => reached.add(kind) });
    if (difference) expect.fail(`seed ${seed}, ${await explain(difference)}`);
  }
  const kinds = {
    allow: ['granted', 'emergency', 'already_running', 'stop'],
    pending: ['approval_needed'],
    deny: DENIAL_REASONS.filter((reason) => !OUT_OF_REACH.includes(reason)),
    approval: ['allow', 'deny'],
    mission: ['active', 'completed', 'expired', 'revoked', 'closed'],
    token: ['accepted', 'replayed', 'wrong_robot', 'mission_active', 'unenforceable'],
    'ended by': ['propose', 'state', 'advance', 'outcome', 'halt', 'token', 'revoke', 'close', 'restart'],
  };
  const wanted = Object.entries(kinds).flatMap(([group, names]) => names.map((name) => `${group}: ${name}`));
  expect(wanted.filter((kind) => !reached.has(kind))).toEqual([]);
});

test('the long run works with cryptography left out', () => {
  const output = execFileSync(process.execPath, ['test/model/many.mjs', '--bare', '200'], { encoding: 'utf8' });
  expect(output).toMatch(/ended by: restart\n[\s\S]*^200 histories, 0 differences/m);
});

describe('the comparison catches a model that', () => {
  const right = Model.prototype;
  const WRONG = {
    'ignores the order of steps': { areDone: () => true },
    'ignores max_uses': {
      isGood(tally) {
        return right.isGood.call(this, { ...tally, spent: 0 });
      },
    },
    'ignores stay_within': { staysWithin: () => true },
    'believes any source': { isVouched: () => true },
    'does not watch what runs': { isInBreach: () => false },
    'spends a try on a halt': {
      halt() {
        this.halted = true;
        this.stop('cancelled');
      },
    },
    'takes a crash for a clean stop': {
      restart() {
        right.restart.call(this, false);
      },
    },
    'lets one approver count twice': {
      approve(number, person, verdict) {
        for (const request of this.pending)
          request.signed = request.signed.map((name) => (name === person ? 'x' : name));
        for (const request of this.pending)
          request.rules = request.rules.map((rule) => ({ ...rule, of: [...rule.of, 'x'] }));
        return right.approve.call(this, number, person, verdict);
      },
    },
  };

  test.each(Object.keys(WRONG))('%s', async (name) => {
    class Reference extends Model {}
    Object.assign(Reference.prototype, WRONG[name]);
    let seed = 0;
    while (seed < HISTORIES && !(await compare(seed, { Reference }))) seed++;
    expect(seed).toBeLessThan(HISTORIES);
    expect(await compare(seed)).toBeUndefined();
  });
});
