import * as fc from 'fast-check';

/** A long run: FUZZ_RUNS=1000000 FUZZ_SEED=2. */
export const fuzzing = (runs) => ({
  numRuns: Number(process.env.FUZZ_RUNS ?? runs),
  seed: Number(process.env.FUZZ_SEED ?? 1),
});

/** Nearly valid text: one of the seeds, with a few pieces cut, copied or put in. */
export function mutations(seeds, pieces) {
  const place = fc.noBias(fc.nat());
  const piece = fc.oneof(
    { weight: 6, arbitrary: fc.constantFrom('', ...pieces) },
    fc.string({ unit: 'binary', maxLength: 2 }),
    place,
  );
  const edits = fc.array(fc.tuple(place, fc.constantFrom(0, 0, 1, 1, 2, 5, 20), piece), { minLength: 1, maxLength: 3 });
  return fc.tuple(fc.constantFrom(...seeds), edits).map(([seed, some]) =>
    some.reduce((text, [where, cut, put]) => {
      const [at, from] = [where % (text.length + 1), put % (text.length + 1)];
      return (
        text.slice(0, at) + (typeof put === 'string' ? put : text.slice(from, from + (put % 24))) + text.slice(at + cut)
      );
    }, seed),
  );
}

export const pythonPlans = mutations(
  [
    'item = "cup"\nfor to in ["a", \'b\']:\n    navigate(to, speed=0.5)\n    pick(item)\nwait(2)\n',
    'n = 1\nfor i in range(1, 7, 2):\n\tfor a, b in [(1, 2), (3, 4)]: wait(-a * b + n / 4)\n\tn += i\n',
    '"""Doc."""\np = q = {"x": 1.5e1, "y": 0x1F}  # far\nrobot.navigate(p, via=[q,\n  "a"]); speak(r"a\\b" "\\n\\u00e9")\nwait(p["x"])\n',
    'speak("a")\nwait(1)\n',
  ],
  [
    ...'()[]{}:;,.=+-*/\\#"\' \t\n\f\r01_jre',
    '    ',
    '\n  ',
    '\\\n',
    '"""',
    'for ',
    ' in ',
    'pass',
    'None',
    'True',
    'not ',
    'else:',
    'if ',
    'lambda',
    'print ',
    'wait',
    'range',
    ':=',
    '\u00a0',
    '\ufb01',
  ],
);
