import { readFileSync } from 'node:fs';
import ts from 'typescript';
import { expect, test } from 'vitest';

const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile);
const { options } = ts.parseJsonConfigFileContent(config, ts.sys, '.');
const ENTRY = 'src/index.ts';
const LEAKY = 'test/support/leaky-types.ts';
const program = ts.createProgram([ENTRY, LEAKY], options);
const checker = program.getTypeChecker();

/** Users have the types of these packages. Those of any other would be `any` to them. */
const INSTALLED = [
  ...Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).dependencies),
  '@types/node',
  'typescript',
];

function exportsOf(file) {
  return checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file))).map((alias) => {
    const symbol = alias.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
    const isType = symbol.flags & ts.SymbolFlags.Type;
    const type = isType ? checker.getDeclaredTypeOfSymbol(symbol) : checker.getTypeOfSymbol(symbol);
    return { name: alias.name, isType, type };
  });
}

const packageOf = (symbol) =>
  /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(symbol?.declarations?.[0]?.getSourceFile().fileName ?? '')?.[1];

function membersOf(type) {
  const isPrivate = ({ name, valueDeclaration: node }) =>
    name.startsWith('#') ||
    name.startsWith('__@') ||
    (node && ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Private);
  return checker.getPropertiesOfType(type).filter((member) => !isPrivate(member) && !packageOf(member));
}

function* partsOf(type) {
  if (type.isUnionOrIntersection()) return yield* type.types.map((part) => ['', part]);
  if (!(type.flags & ts.TypeFlags.Object)) return;
  if (type.objectFlags & ts.ObjectFlags.Reference) yield* checker.getTypeArguments(type).map((part) => ['<>', part]);
  // Another package's classes are its own affair. Its mapped types, such as Pick, hold our members.
  if (packageOf(type.symbol) && !(type.objectFlags & ts.ObjectFlags.Mapped)) return;
  for (const member of membersOf(type)) yield [`.${member.name}`, checker.getTypeOfSymbol(member)];
  for (const index of checker.getIndexInfosOfType(type)) yield ['[]', index.type];
  for (const signature of type.getCallSignatures()) {
    for (const parameter of signature.parameters) yield [`(${parameter.name})`, checker.getTypeOfSymbol(parameter)];
    yield ['()', signature.getReturnType()];
  }
}

function leaksIn(file) {
  const [leaks, seen] = [[], new Set()];
  const visit = (type, path) => {
    const owner = packageOf(type.symbol);
    if (type.flags & ts.TypeFlags.Any || (owner && !INSTALLED.includes(owner))) leaks.push(path);
    else if (seen.size < seen.add(type).size) for (const [step, part] of partsOf(type)) visit(part, path + step);
  };
  for (const { name, type } of exportsOf(file)) visit(type, name);
  return leaks;
}

function outlineOf({ name, isType, type }) {
  const declared = !isType && type.getCallSignatures()[0]?.declaration;
  if (declared) {
    const parameters = declared.parameters.map(
      (each) => each.type.getText() + (checker.isOptionalParameter(each) ? '?' : ''),
    );
    return `${name}(${parameters.join(', ')}): ${declared.type.getText()}`;
  }
  if (checker.isTupleType(type))
    return `${name}: ${checker
      .getTypeArguments(type)
      .map(({ value }) => value)
      .join(' ')}`;
  const members = membersOf(type).map(({ name, flags }) => name + (flags & ts.SymbolFlags.Optional ? '?' : ''));
  return `${name} { ${members.sort().join(', ')} }`;
}

test('the public surface is the one on file; `vitest -u` records a change that is meant', async () => {
  await expect(`${exportsOf(ENTRY).map(outlineOf).sort().join('\n')}\n`).toMatchFileSnapshot('public-surface.txt');
});

test('the manual lists each export, and no other', () => {
  const [, section] = readFileSync('docs/library.md', 'utf8').split('\n## Exports\n');
  const firstCells = section.match(/^\|[^|]*/gm).join('');
  const listed = [...firstCells.matchAll(/`(\w+)/g)].map(([, name]) => name);
  expect(listed.sort()).toEqual(
    exportsOf(ENTRY)
      .map(({ name }) => name)
      .sort(),
  );
});

test('no public type holds `any`, or a type that users do not have', () => {
  expect(leaksIn(LEAKY).sort()).toEqual(['Leaky.later()<>', 'Leaky.socket', 'Leaky.table[].parsed']);
  expect(leaksIn(ENTRY)).toEqual([]);
});
