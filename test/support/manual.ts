import { readdirSync, readFileSync } from 'node:fs';

const markdownIn = (folder) =>
  readdirSync(folder).flatMap((file) => (file.endsWith('.md') ? [folder === '.' ? file : `${folder}/${file}`] : []));

export const PAGES = [...markdownIn('.'), ...markdownIn('docs')];

/** A page's fenced blocks. `excuse` is the reason in a `<!-- not run: … -->` on the line before. */
export function fencesOf(page) {
  const parts =
    /^#+ (?<title>[^\n]*)|^(?:<!-- not run: (?<excuse>[^\n]+) -->\n)? *```(?<language>\w*)\n(?<text>.*?)^ *```$/gms;
  let heading = '';
  return [...readFileSync(page, 'utf8').matchAll(parts)].flatMap(({ groups: { title, ...block } }) => {
    heading = title ?? heading;
    return title === undefined ? [{ heading, ...block }] : [];
  });
}

export const blocksOf = (page, language) =>
  fencesOf(page).flatMap((block) => (block.language === language ? [block.text] : []));

export const shellBlocksOf = (page) => fencesOf(page).filter(({ language }) => ['sh', 'console'].includes(language));

/** Each command of a block, with its comment and, in a `console` block, the lines that it is shown to print. */
export function commandsOf({ language, text }) {
  const commands = [];
  for (const line of text
    .replace(/\\\n\s*/g, '')
    .split('\n')
    .filter(Boolean)) {
    if (language === 'console' && !line.startsWith('$ ')) {
      commands.at(-1).shown.push(line);
      continue;
    }
    const [command, comment = ''] = line.replace(/^\$ /, '').split(/\s+# /);
    commands.push({ command, comment, shown: [] });
  }
  return commands;
}

/** The rows of the table whose first heading is `corner`, as lists of cells. */
export function tableOf(page, corner) {
  const tables = readFileSync(page, 'utf8').match(/(^\|.*\n)+/gm) ?? [];
  const cellsOf = (row) => row.split(/\s*\|\s*/).slice(1, -1);
  return tables.flatMap((table) => {
    const [head, , ...rows] = table.trim().split('\n').map(cellsOf);
    return head[0] === corner ? rows : [];
  });
}
