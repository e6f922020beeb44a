import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import * as z from 'zod';
import { Document, readFile } from '../../../src/authoring/reader/document.ts';
import * as field from '../../../src/authoring/reader/fields.ts';
import { MAX_FILE_BYTES } from '../../../src/authoring/reader/text-file.ts';

const schema = z.strictObject({
  names: field.list(field.name).optional(),
  sizes: field.table(field.positive).optional(),
  loud: field.flag.optional(),
});
const parse = (text) => Document.of(text, 'f.yaml').parse(schema);

const folder = mkdtempSync(join(tmpdir(), 'authguard-'));
afterAll(() => rmSync(folder, { recursive: true }));
function saved(bytes) {
  writeFileSync(join(folder, 'f.yaml'), bytes);
  return readFile(join(folder, 'f.yaml'), schema);
}

it('keeps names as they were typed', () => {
  expect(parse('names: [101, 007, 1.10, no, true, 0x1F, 1e999]').names.join()).toBe('101,007,1.10,no,true,0x1F,1e999');
  expect(parse('names: 007').names).toEqual(['007']);
  expect(parse('{"names": [1.10]}').names).toEqual(['1.10']);
});

it('gives a name one spelling', () => {
  expect(parse('names: [Station 101, cafe\u0301]').names).toEqual(['station-101', 'caf\u00e9']);
});

it('reads a decimal comma, also where YAML would split the number at it', () => {
  expect(parse('sizes: { a: 0,6, b: 1,25 }').sizes).toEqual({ a: 0.6, b: 1.25 });
  expect(parse('sizes:\n  a: 0,6').sizes).toEqual({ a: 0.6 });
});

it('follows anchors and merges', () => {
  expect(Document.of('a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}').value.b).toEqual({ x: 1, y: 3 });
});

it('reads a closing bracket under its key, and tabs between values, and leaves text as it is', () => {
  const text = 'a: [\n  x,\ty\n]\nb: {\n  c:\t"1\t2"\n}\nt: |\n  {\t\n  }\nlast: 1';
  expect(Document.of(text).value).toEqual({ a: ['x', 'y'], b: { c: '1\t2' }, t: '{\t\n}\n', last: 1 });
  expect(Document.of(text).at('last').line).toBe(10);
});

it('gives an alias the value that its anchor had where it stands', () => {
  expect(Document.of('a: &x 1\nb: &y [*x]\nc: &x !!str 2\nd: [*y, *x]').value.d).toEqual([[1], '2']);
});

it('reads a byte order mark, CRLF and JSON indented with tabs', () => {
  expect(saved('\ufeffnames: [a]\r\nloud: Yes\r\n')).toEqual({ names: ['a'], loud: true });
  expect(saved('\ufeff{\r\n\t"loud": false\r\n}')).toEqual({ loud: false });
});

it.each([
  ['loud: no\nnaems: [a]', 'f.yaml:2: naems: unknown key "naems"; did you mean "names"?'],
  ['{\n"sizes": {\n"a": -1}}', 'f.yaml:3: sizes.a: must be more than 0'],
  ['sizes:\n\ta: 1', 'f.yaml:2: this line is indented with a tab'],
  ['loud: no\nloud: yes', 'f.yaml:2: the key "loud" appears twice'],
  ['{"loud": false,\n"loud": true}', 'f.yaml:2: the key "loud" appears twice'],
  ['sizes:\n  Bay 1: 1\n  bay-1: 2', 'this name appears twice'],
  ['sizes: {__proto__: 1}', 'f.yaml:1: a key cannot be "__proto__"'],
  ['sizes: {constructor: 1}', 'the word is reserved'],
  ['sizes: {a: .nan}', 'expected a number'],
  ['sizes: {a: 1,500}', 'is ambiguous'],
  ['names:', 'f.yaml:1: names: empty'],
  ['names: [st\u0430tion]', 'mixes Latin with Cyrillic'],
  ['names: ["a\u202eb"]', '"a\\u{202e}b" cannot be a name'],
  ['names: [a\ufe0f]', 'cannot be a name'],
  ['loud: no\n---\nloud: yes', 'f.yaml:2: a second document'],
  ['loud: !!js/function x', 'f.yaml:1: not valid YAML'],
  ['```yaml\nloud: no\n```', 'f.yaml:1: this is a Markdown fence'],
  ['loud:\u00a0no\nnames: a', 'f.yaml:1: this line holds a no-break'],
  ['loud: no\nnames a\n\nsizes: {}', 'f.yaml:2: not valid YAML'],
  ['loud: no\nnames: *a', 'f.yaml:2: unknown anchor "a"'],
  ['# nothing', 'f.yaml: is empty'],
  ['names: &a [*a]', 'nested more than'],
])('refuses %j', (text, message) => expect(() => parse(text)).toThrow(message));

it('refuses deep nesting, an alias bomb and a huge file', () => {
  const bomb = Array.from({ length: 12 }, (_, n) => `k${n}: &a${n} [${Array(9).fill(n ? `*a${n - 1}` : 'x')}]`);
  expect(() => parse(`names: ${'['.repeat(20_000)}${']'.repeat(20_000)}`)).toThrow('nested more than');
  expect(() => parse(bomb.join('\n'))).toThrow('aliases stand for more than');
  expect(() => saved('#'.repeat(MAX_FILE_BYTES + 1))).toThrow('larger than 8 MiB');
});

it('says why a file cannot be read', () => {
  expect(() => saved(Buffer.from('loud: no\nnames: caf\u00e9', 'latin1'))).toThrow(':2: this is not UTF-8');
  expect(() => saved(Buffer.from('loud: no', 'utf16le'))).toThrow('not UTF-8');
  expect(() => readFile(join(folder, 'absent'), schema)).toThrow('absent: cannot be read: no such file');
});
