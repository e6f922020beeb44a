import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { DENIAL_REASONS, REASONS, REFUSALS } from '../../src/gate/decision.ts';
import { WEIGHTS } from '../../src/mission/violation.ts';
import { blocksOf, readersDesk } from '../support/manual.ts';

it('runs every command of the page on running a gate', () => {
  const output = readersDesk('examples/ward').shell(blocksOf('docs/gate.md', 'sh').join('\n'));
  expect(output).toMatch(/came from camera text.*revoked.*at version 2.*The halt is lifted/s);
});

it('runs the README’s walk through, and the library’s examples', () => {
  const { folder, shell } = readersDesk('examples/ward');
  const walk = blocksOf('README.md', 'sh').find((block) => block.includes('authguard init'));
  expect(shell(walk)).toMatch(/The mission is completed.*OK: \d+ records verified/s);

  const [loop, signing] = blocksOf('docs/library.md', 'js');
  const planner = `import { readFileSync } from 'node:fs';
    const plan = readFileSync('plan.jsonl', 'utf8').trim().split('\\n');
    export const nextAction = (mission, history) => plan[history.length];`;
  for (const [name, text] of Object.entries({ loop, signing, planner }))
    writeFileSync(join(folder, `${name}.mjs`), text);
  const node = `"${process.execPath}"`;
  const output = shell(
    `rm gate/simulator.json; ${node} signing.mjs > next.token; authguard mission activate next.token; ${node} loop.mjs`,
  );
  expect(output).toMatch(/is active.*\ncompleted\n$/);
});

it('lists every reason, in order of precedence, and every weight', () => {
  const page = readFileSync('docs/decisions.md', 'utf8');
  const listed = (heading) => {
    const table = page.slice(page.indexOf(`| ${heading} | meaning`)).split('\n\n')[0];
    return table.split('\n').flatMap((row) => row.split('|')[1].match(/(?<=`)\w+(?=`)/g) ?? []);
  };
  expect(listed('denied')).toEqual(DENIAL_REASONS);
  expect([...listed('allowed or pending'), ...listed('denied')]).toEqual(REASONS);
  expect(listed('reason')).toEqual(REFUSALS);
  for (const [part, weight] of Object.entries(WEIGHTS))
    expect(page).toContain(`| ${part} | ${(weight / 100).toFixed(2)} |`);
});

it('links only to what exists, and from the README to every page', () => {
  const pages = readdirSync('docs').flatMap((file) => (file.endsWith('.md') ? [`docs/${file}`] : []));
  const linksOf = (page) =>
    [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, link]) => join(dirname(page), link));
  const all = [...pages, ...readdirSync('.').filter((file) => file.endsWith('.md'))];
  expect(all.flatMap(linksOf).filter((link) => !existsSync(link))).toEqual([]);
  expect(pages.filter((page) => !linksOf('README.md').includes(page))).toEqual([]);
});
