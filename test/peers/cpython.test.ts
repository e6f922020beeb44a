import { execFileSync } from 'node:child_process';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readPython } from '../../src/protocols/python/plan.ts';
import { BUILT_IN_ACTIONS } from '../../src/world/action-types.ts';
import { fuzzing, pythonPlans } from '../support/mutate.ts';

/** Runs each plan with no built-in but range, and with actions that only note their calls. */
const RUNNER = `
import json, sys, types, warnings
warnings.simplefilter("ignore")
orders, plans = json.load(sys.stdin)
def calls_of(plan):
    calls = []
    def noting(name):
        return lambda *given, **named: calls.append({"action": name, "args": dict(zip(orders[name], given), **named)})
    actions = {name: noting(name) for name in orders}
    try:
        exec(plan.encode(), {"__builtins__": {"range": range}, "robot": types.SimpleNamespace(**actions), **actions})
        return calls
    except Exception as error:
        return repr(error)
json.dump([calls_of(plan) for plan in plans], sys.stdout)
`;

/** Node may know letters that this CPython's Unicode lacks. */
const isNewLetter = (answer) => /non-printable character U\+[\dA-F]{5}/.test(answer);

test('a plan that the gate accepts makes the same calls in CPython', async () => {
  const accepted = [...new Set(await fc.sample(pythonPlans, fuzzing(20_000)))].flatMap((text) => {
    try {
      const calls = readPython(text, { actions: BUILT_IN_ACTIONS, maxActions: 100 });
      return { text, calls: calls.map(({ proposal }) => ({ args: {}, ...JSON.parse(proposal) })) };
    } catch {
      return [];
    }
  });
  const orders = Object.fromEntries(
    Object.entries(BUILT_IN_ACTIONS).map(([name, { args }]) => [name, Object.keys(args)]),
  );
  const input = JSON.stringify([orders, accepted.map(({ text }) => text)]);
  const theirs = JSON.parse(execFileSync('python3', ['-c', RUNNER], { input, encoding: 'utf8', maxBuffer: 2 ** 30 }));
  const plain = (calls) =>
    JSON.stringify(Array.isArray(calls) ? calls.map(({ action, args }) => [action, args]) : calls);
  const differing = accepted.flatMap(({ text, calls }, at) =>
    plain(calls) === plain(theirs[at]) || isNewLetter(theirs[at]) ? [] : JSON.stringify([text, theirs[at]]),
  );
  expect(accepted.length).toBeGreaterThan(500);
  expect(differing.slice(0, 30)).toEqual([]);
}, 0);
