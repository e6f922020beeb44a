export { expect, vi } from 'vitest';

/** Stryker tells tests apart by name, so each case gets its number. */
function withEach(name) {
  const define = (title, body) => globalThis[name](title, body)?.timeout?.(0);
  define.each = (cases) => (title, body) => {
    for (const [index, each] of cases.entries())
      define(`${title} #${index}`, () => body(...(Array.isArray(each) ? each : [each])));
  };
  return define;
}

export const describe = withEach('describe');
export const it = withEach('it');

const cleanUps = [];
export const onTestFinished = (cleanUp) => cleanUps.push(cleanUp);
globalThis.afterEach(() => Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp())));
