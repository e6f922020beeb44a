import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { commands, faultsOf, program } from '../support/command-tree.ts';
import { commandsOf, fencesOf, PAGES, shellBlocksOf } from '../support/manual.ts';

const read = (file) => readFileSync(file, 'utf8');
const proseOf = (page) => read(page).replace(/^ *```.*?^ *```$/gms, '');
const KEY_LABELS = /^authguard record /;
const commandIn = (line) => /(?:^|\s)authguard (?!authguard)([a-z][^|>&]*)/.exec(line)?.slice(1) ?? [];

it('has one guide test, which CI runs, for each page with commands to run', () => {
  const tests = readdirSync('test', { recursive: true }).flatMap((file) =>
    /\.test\.ts$/.test(file) ? [`test/${file}`] : [],
  );
  const guides = tests.flatMap((file) =>
    [...read(file).matchAll(/^guide\('(.+?)'/gm)].map(([, page]) => ({ file, page })),
  );
  const runnable = PAGES.filter((page) => shellBlocksOf(page).some(({ excuse }) => !excuse));
  expect(guides.map(({ page }) => page).sort()).toEqual(runnable.sort());

  const steps = [...readdirSync('.ci/steps').map((step) => `.ci/steps/${step}`), 'package.json'].map(read).join(' ');
  const named = steps.match(/test\/peers\/[\w./-]+/g);
  const isRun = (file) => !file.startsWith('test/peers/') || named.some((path) => file.startsWith(path));
  expect(guides.filter(({ file }) => !isRun(file))).toEqual([]);
});

it('names each block’s language, so that no commands hide in a plain one', () => {
  const known = ['sh', 'console', 'yaml', 'json', 'js', 'ts', 'python', 'text'];
  const hides = ({ language, text }) =>
    !known.includes(language) || (language === 'text' && /^(\$ )?authguard /m.test(text));
  expect(PAGES.flatMap(fencesOf).filter(hides)).toEqual([]);
});

it('shows only commands and options that exist: in blocks, units and help', () => {
  const helpOf = (command) => {
    let text = '';
    command.configureOutput({ writeOut: (more) => (text += more) }).outputHelp();
    return text.split('\n').filter((line) => line.startsWith('  authguard '));
  };
  const lines = [
    ...PAGES.flatMap(shellBlocksOf)
      .flatMap(commandsOf)
      .map(({ command }) => command.replace(/^sudo -u authguard /, ''))
      .filter((line) => line.startsWith('authguard ')),
    ...read('examples/ros/systemd/authguard.service').match(/^ExecStart=.*/gm),
    ...commands.flatMap(helpOf),
  ].flatMap(commandIn);
  expect(lines.length).toBeGreaterThan(100);
  expect(lines.flatMap((line) => faultsOf(line, { isWhole: true }))).toEqual([]);
});

it('mentions only commands and options that exist', () => {
  const names = program.commands.map((command) => command.name());
  const spans = PAGES.flatMap((page) =>
    proseOf(page)
      .split('`')
      .filter((_, index) => index % 2 === 1),
  );
  const mentions = spans.flatMap((span) => {
    if (span.startsWith('authguard ') && !KEY_LABELS.test(span)) return commandIn(span);
    return names.includes(span.split(' ')[0]) && span.includes(' --') ? [span] : [];
  });
  expect(mentions.length).toBeGreaterThan(50);
  expect(mentions.flatMap((line) => faultsOf(line, { isWhole: false }))).toEqual([]);
});

it('links only to files and headings that exist, and from the README to every page', () => {
  const linksOf = (page) =>
    [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([, path, anchor]) => ({
      page,
      file: path ? join(dirname(page), path) : page,
      anchor,
    }));
  const anchorsOf = (file) =>
    proseOf(file)
      .match(/(?<=^#+ ).*/gm)
      .map((title) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
  const isBroken = ({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
  expect(PAGES.flatMap(linksOf).filter(isBroken)).toEqual([]);
  const listed = ['README.md', ...linksOf('README.md').map(({ file }) => file)];
  expect(PAGES.filter((page) => !listed.includes(page))).toEqual([]);
});
