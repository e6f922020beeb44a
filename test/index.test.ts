import { readFileSync } from 'node:fs';
import { API, ModifierFlags, SymbolFlags, TypeFlags } from 'typescript/sync';
import { afterAll, expect, test } from 'vitest';

const ENTRY = 'src/index.ts';
const LEAKY = 'test/support/leaky-types.ts';

const compiler = new API();
afterAll(() => compiler.close());
const program = compiler.createProgram([ENTRY, LEAKY], compiler.parseConfigFile('tsconfig.json').options);
const project = program.getProject();
const { checker } = project;

/** Users have the types of these packages. Those of any other would be `any` to them. */
const INSTALLED = [
  ...Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).dependencies),
  '@types/node',
  'typescript',
];

function exportsOf(file) {
  return checker.getExportsOfModule(checker.getSymbolOfSourceFile(file)).map((alias) => {
    const symbol = alias.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
    const isType = symbol.flags & SymbolFlags.Type;
    const type = isType ? checker.getDeclaredTypeOfSymbol(symbol) : checker.getTypeOfSymbol(symbol);
    return { name: alias.name, isType, type };
  });
}

function packageOf(symbol) {
  const path = symbol?.declarations[0]?.path;
  if (!path) return;
  // The standard library's types come in a package for each platform.
  if (program.getSourceFileMetadataByPath(path).isDefaultLibrary) return 'typescript';
  return /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1];
}

function membersOf(type) {
  const isPrivate = ({ name, valueDeclaration }) =>
    name.startsWith('#') ||
    name.startsWith('__@') ||
    valueDeclaration?.resolve(project).modifierFlags & ModifierFlags.Private;
  return checker.getPropertiesOfType(type).filter((member) => !isPrivate(member) && !packageOf(member));
}

function* partsOf(type) {
  if (type.isUnionType() || type.isIntersectionType()) return yield* type.getTypes().map((part) => ['', part]);
  if (!type.isObjectType()) return;
  if (type.isTypeReference()) yield* checker.getTypeArguments(type).map((part) => ['<>', part]);
  // Another package's classes are its own affair. Its mapped types, such as Pick, hold our members.
  if (packageOf(type.getSymbol()) && !type.isMappedType()) return;
  for (const member of membersOf(type)) yield [`.${member.name}`, checker.getTypeOfSymbol(member)];
  for (const index of checker.getIndexInfosOfType(type)) yield ['[]', index.valueType];
  for (const signature of type.getCallSignatures()) {
    for (const parameter of signature.getParameters())
      yield [`(${parameter.name})`, checker.getTypeOfSymbol(parameter)];
    yield ['()', signature.getReturnType()];
  }
}

function leaksIn(file) {
  const [leaks, seen] = [[], new Set()];
  const visit = (type, path) => {
    const owner = packageOf(type.getSymbol());
    if (type.flags & TypeFlags.Any || (owner && !INSTALLED.includes(owner))) leaks.push(path);
    else if (seen.size < seen.add(type.id).size) for (const [step, part] of partsOf(type)) visit(part, path + step);
  };
  for (const { name, type } of exportsOf(file)) visit(type, name);
  return leaks;
}

function outlineOf({ name, isType, type }) {
  const declared = !isType && type.getCallSignatures()[0]?.declaration.resolve(project);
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
  const members = membersOf(type).map(({ name, flags }) => name + (flags & SymbolFlags.Optional ? '?' : ''));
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
