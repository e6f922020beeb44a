import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { simulatedGate, workplace } from './support/simulated-gate.ts';

/** The packages, and Node's own network modules, that a program has loaded by its end. The debugger sees every script. */
function loadedBy(program) {
  const source = `
    import { Session } from 'node:inspector';
    const library = await import('${pathToFileURL(resolve('dist/index.js'))}');
    ${program}
    const [session, urls] = [new Session(), []];
    session.connect();
    session.on('Debugger.scriptParsed', ({ params }) => urls.push(params.url));
    session.post('Debugger.enable');
    console.log(JSON.stringify(urls));`;
  const urls = JSON.parse(execFileSync(process.execPath, ['--input-type=module'], { input: source, encoding: 'utf8' }));
  const named = /^node:(https?|http2|tls)$|^node:internal\/deps\/(undici)|.*\/node_modules\/((?:@[^/]+\/)?[^/]+)\//;
  return [...new Set(urls.flatMap((url) => named.exec(url)?.slice(1).filter(Boolean) ?? []))];
}

test('importing the library loads no server, no model client and no database client', () => {
  expect(loadedBy('')).toEqual([]);
  expect(loadedBy("await import('ws');")).toEqual(expect.arrayContaining(['ws', 'http']));
});

test('a gate on the simulator adds only what reads its map and checks its keys', async () => {
  const place = workplace();
  await simulatedGate(resolve('examples/ward/site.yaml'), 'medbot-01', place);
  const loaded = loadedBy(`
    const gate = await library.openGate(${JSON.stringify(place.path('gate'))});
    await gate.propose({ action: 'wait', args: { seconds: 1 } });
    await gate.close();`);
  expect(loaded.filter((name) => !name.startsWith('@noble/'))).toEqual(['pngjs']);
});
