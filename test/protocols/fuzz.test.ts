import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDocument } from 'yaml';
import { authenticate, signStatement } from '../../src/gate/statements.ts';
import { readPython } from '../../src/protocols/python/plan.ts';
import { generateKey } from '../../src/signing/keys.ts';
import { changed, NO_TRUST } from '../../src/signing/trust.ts';
import { BUILT_IN_ACTIONS } from '../../src/world/action-types.ts';
import { InputError } from '../../src/world/input-error.ts';
import { parseAction } from '../../src/world/parse-action.ts';
import { fuzzing, mutations, pythonPlans } from '../support/mutate.ts';

const JSON_PIECES = [
  ...'{}[]:,"\\ \n0-e=A',
  '"to":1,',
  '"action":"pick",',
  '"__proto__":{},',
  '1e999',
  '\\ud800',
  '\\u0061',
  'null',
];

/** Runs the check on each text, and fails unless some were accepted and some refused. */
async function fuzz(texts, runs, isAccepted) {
  const seen = new Set();
  await fc.assert(
    fc.property(texts, (text) => void seen.add(isAccepted(text))),
    fuzzing(runs),
  );
  expect(seen).toEqual(new Set([true, false]));
}

test('an action that is accepted means one thing, and survives being written out again', async () => {
  const seeds = [
    '{"action":"navigate","args":{"to":{"x":1.5,"y":-2e1},"via":["a:\\"b"]}}',
    '{"args":{"to":"a"},"action":"navigate"}',
  ];
  await fuzz(mutations(seeds, JSON_PIECES), 5000, (text) => {
    const { ok, value } = parseAction(text);
    if (!ok || value.action === 'stop') return ok;
    // YAML's parser finds repeated keys by other means.
    expect(parseDocument(text).errors.map(({ code }) => code)).not.toContain('DUPLICATE_KEY');
    const written = JSON.stringify(value, (key, member) => {
      expect(key !== '__proto__' && (typeof member !== 'number' || Number.isFinite(member))).toBe(true);
      return member;
    });
    expect(JSON.stringify(parseAction(written).value)).toBe(written);
    return true;
  });
}, 0);

test('no change to an envelope makes another statement authentic', async () => {
  const key = generateKey();
  const trust = changed(NO_TRUST, {
    change: 'add',
    person: { name: 'o', roles: ['operator'], robots: ['r'] },
    key: key.public,
  });
  const signed = signStatement('revocation', { mission: 'm' }, key, 0);
  const { kind, payload, digest } = authenticate(trust, signed);
  await fuzz(mutations([signed], JSON_PIECES), 3000, (text) => {
    const statement = authenticate(trust, text);
    if ('refusal' in statement) return false;
    expect([statement.kind, statement.payload, statement.digest]).toEqual([kind, payload, digest]);
    return true;
  });
}, 0);

test('a Python plan gives known actions, or a refusal, and never a crash', async () => {
  await fuzz(pythonPlans, 3000, (text) => {
    try {
      for (const { line, proposal } of readPython(text, { actions: BUILT_IN_ACTIONS, maxActions: 100 })) {
        expect(Object.keys(BUILT_IN_ACTIONS)).toContain(JSON.parse(proposal).action);
        expect(line).toBeLessThanOrEqual(text.split(/[\r\n]/).length);
      }
      return true;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return false;
    }
  });
}, 0);
