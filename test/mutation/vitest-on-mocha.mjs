export { expect, vi } from 'vitest';

/** No test here sleeps, so one that has left the event loop idle this long is waiting for something that will not come. */
const IDLE_MS = 1000;

const cleanUps = [];
const titles = [];
/** When each test last failed, and how long it takes when it passes. */
const history = new Map();

async function run(body) {
  const start = performance.eventLoopUtilization();
  let watchdog;
  const hung = new Promise((_, fail) => {
    watchdog = setInterval(
      () => performance.eventLoopUtilization(start).idle > IDLE_MS && fail(new Error('it hangs')),
      100,
    );
  });
  try {
    await Promise.race([body(), hung]);
  } finally {
    clearInterval(watchdog);
    await Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp()));
  }
}

/** Stryker tells tests apart by name, so each gets its number. */
export function it(title, body) {
  const test = globalThis.it(`${[...titles, title].join(': ')} #${history.size}#`, async () => {
    const start = performance.now();
    await run(body).catch((error) => {
      history.get(test).failed = start;
      throw error;
    });
    history.get(test).takes = performance.now() - start;
  });
  history.set(test.timeout(0), { failed: 0, takes: 0 });
}

it.each = (cases) => (title, body) => {
  for (const each of cases) it(title, () => body(...(Array.isArray(each) ? each : [each])));
};

export function describe(title, body) {
  titles.push(title);
  body();
  titles.pop();
}

export const onTestFinished = (cleanUp) => cleanUps.push(cleanUp);

// Neighbouring mutants tend to fall to the same test, so the latest to fail goes first, and slow ones go last.
globalThis.before(function order() {
  const rank = (test) => {
    const { failed, takes } = history.get(test);
    return takes > 100 && performance.now() - failed > 2000 ? takes : -failed;
  };
  const ranks = new Map(this.test.parent.tests.map((test) => [test, rank(test)]));
  this.test.parent.tests.sort((a, b) => ranks.get(a) - ranks.get(b));
});
