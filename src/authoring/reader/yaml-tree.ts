import { isAlias, isMap, isScalar, LineCounter, type Pair, type ParsedNode, parseDocument, type YAMLError } from 'yaml';
import { InputError } from '../../world/input-error.ts';
import { quote } from '../../world/names.ts';
import { isObject, MAX_DEPTH } from '../../world/strict-json.ts';
import { toName } from './spelling.ts';

/** Values that aliases may add. A few lines of nested aliases could otherwise stand for billions. */
const MAX_ALIASED = 200_000;

/** A value with where and how it was typed. */
export interface Tree {
  readonly value: unknown;
  readonly line: number;
  readonly typed?: string;
  readonly inner?: ReadonlyMap<string, Tree>;
}

type Entry = Pair<ParsedNode | null, ParsedNode | null>;

const CAUSES: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'this line is indented with a tab; YAML needs spaces',
  MULTIPLE_DOCS: 'a second document starts here; a file holds one',
  RESOURCE_EXHAUSTION: `values are nested more than ${MAX_DEPTH} deep`,
  BLOCK_AS_IMPLICIT_KEY: 'check the indentation here, and put quotes around text that holds ": "',
};

/** Slips that the parser would describe in its own terms. */
const SLIPS: readonly (readonly [RegExp, string])[] = [
  [/^\s*```/, 'this is a Markdown fence; remove it'],
  [/^\s*\/[/*]/, 'a comment starts with #'],
  [/[\u00a0\u202f\u3000]/, 'this line holds a no-break or wide space; type a plain one'],
];

/** Parses YAML 1.2, of which JSON is a part. */
export function parseTree(text: string, file: string | undefined, firstLine: number): Tree {
  const lines = new LineCounter();
  const lineAt = (offset: number): number => Math.max(1, lines.linePos(offset).line) + firstLine - 1;
  const fail = (line: number, message: string): never => {
    throw new InputError({ file, line, message });
  };
  // The library's own search for repeated keys takes quadratic time.
  const options = {
    lineCounter: lines,
    schema: 'core',
    uniqueKeys: false,
    prettyErrors: false,
    resolveKnownTags: false,
  };
  const document = parseDocument(text, options);
  const error = document.errors[0] ?? document.warnings[0];
  if (error) {
    const line = lineAt(error.pos[0]);
    const slip = SLIPS.find(([pattern]) => pattern.test(text.split('\n')[line - firstLine] ?? ''));
    fail(line, slip?.[1] ?? CAUSES[error.code] ?? `not valid YAML or JSON: ${error.message.slice(0, 200)}`);
  }

  const anchors = new Map<string, ParsedNode>();
  let aliased = 0;

  function build(node: ParsedNode | null, line: number, depth: number, copy: boolean): Tree {
    if (depth > MAX_DEPTH) fail(line, `values are nested more than ${MAX_DEPTH} deep`);
    if (copy && ++aliased > MAX_ALIASED) fail(line, `aliases stand for more than ${MAX_ALIASED} values`);
    if (node === null) return { value: null, line };
    if (isAlias(node)) {
      return build(anchors.get(node.source) ?? fail(line, `unknown anchor ${quote(node.source)}`), line, depth, true);
    }
    if (node.anchor && !copy) anchors.set(node.anchor, node);
    if (isScalar(node)) {
      // A name such as 1e999 is text, and as text no number field takes it.
      const overflows = typeof node.value === 'number' && !Number.isFinite(node.value);
      return { value: overflows ? node.source : node.value, line, typed: node.source };
    }
    if (isMap(node)) return buildMap(node.items as Entry[], line, depth, copy);
    const items = node.items.map((item) => build(item, lineAt(item.range[0]), depth + 1, copy));
    return { value: items.map(({ value }) => value), line, inner: new Map(items.map((item, at) => [`${at}`, item])) };
  }

  function buildMap(entries: readonly Entry[], line: number, depth: number, copy: boolean): Tree {
    const value: Record<string, unknown> = {};
    const inner = new Map<string, Tree>();
    const put = (key: string, tree: Tree): void => {
      value[key] = tree.value;
      inner.set(key, tree);
      if (!inner.has(toName(key))) inner.set(toName(key), tree);
    };
    const merged: Tree[] = [];
    for (let at = 0; at < entries.length; at++) {
      const entry = entries[at] as Entry;
      const keyLine = entry.key ? lineAt(entry.key.range[0]) : line;
      const key = isScalar(entry.key) ? (entry.key.source as string) : fail(keyLine, 'a key must be a plain word');
      if (key === '__proto__') fail(keyLine, 'a key cannot be "__proto__"');
      if (Object.hasOwn(value, key)) fail(keyLine, `the key ${quote(key)} appears twice`);
      const decimal = splitDecimal(entry, entries[at + 1]);
      if (decimal) at++;
      const tree = decimal ? { value: decimal, line: keyLine } : build(entry.value, keyLine, depth + 1, copy);
      if (key !== '<<') put(key, tree);
      else merged.push(...(Array.isArray(tree.value) ? (tree.inner?.values() ?? []) : [tree]));
    }
    for (const base of merged) {
      const keys = isObject(base.value) ? Object.keys(base.value) : fail(base.line, '"<<" merges only maps');
      for (const key of keys) if (!Object.hasOwn(value, key)) put(key, base.inner?.get(key) as Tree);
    }
    return { value, line, inner };
  }

  return build(document.contents, lineAt(document.contents?.range[0] ?? 0), 0, false);
}

/** YAML reads `{ speed: 0,6 }` as a speed of 0 and a key "6". This gives the `0,6` back. */
function splitDecimal({ value: whole }: Entry, next: Entry | undefined): string | undefined {
  if (!isScalar(whole) || typeof whole.value !== 'number' || !isScalar(next?.key) || next.value !== null) return;
  const joined = next.key.range[0] === whole.range[1] + 1 && /^\d/.test(next.key.source ?? '');
  return joined ? `${whole.source},${next.key.source}` : undefined;
}
