import type { SyntaxNode } from '@lezer/common';
import { quote } from '../../world/names.ts';
import { MAX_DEPTH } from '../../world/strict-json.ts';
import { numberIn, stringIn } from './literals.ts';
import { cutAt, type Source, unsupported } from './source.ts';

/** Nothing in a plan can change a value once it is made, so lists and tuples are alike. */
export type Value = string | number | boolean | null | readonly Value[] | ReadonlyMap<string, Value>;

const isList = (value: Value): value is readonly Value[] => Array.isArray(value);
/** Characters of text that cost as much as one node. */
const TEXT_PER_FUEL = 16;

/** Works out the values of a plan's expressions. It can reach nothing but the plan's own variables. */
export class Expressions {
  readonly variables = new Map<string, Value>();
  readonly #source: Source;

  constructor(source: Source) {
    this.#source = source;
  }

  /** One expression, or several with commas, which make a tuple. */
  ofAll(nodes: readonly SyntaxNode[], depth = 0): Value {
    return nodes.length === 1 ? this.of(nodes[0] as SyntaxNode, depth) : this.#listOf(nodes, depth);
  }

  of(node: SyntaxNode, outer = 0): Value {
    const source = this.#source;
    const depth = outer + 1;
    if (depth > MAX_DEPTH) source.refuse(node, `this is nested more than ${MAX_DEPTH} deep`);
    const parts = source.partsOf(node);
    const [first, second, third] = parts as [SyntaxNode, SyntaxNode, SyntaxNode];
    switch (node.name) {
      case 'None':
        return null;
      case 'Boolean':
        return source.textOf(node) === 'True';
      case 'Number':
        return this.#exact(node, numberIn(this.#read(node)));
      case 'String':
        return (
          stringIn(this.#read(node)) ??
          source.refuse(node, 'this string is not closed, or has a prefix or an escape that plans lack')
        );
      case 'ContinuedString':
        return parts.map((part) => this.of(part, depth)).join('');
      case 'VariableName': {
        const value = this.variables.get(this.nameOf(node));
        return value === undefined
          ? source.refuse(
              node,
              `${quote(source.textOf(node))} has no value yet; a name of a place or an object needs quotes`,
            )
          : value;
      }
      case 'ParenthesizedExpression':
        return this.ofAll(parts.slice(1, -1), depth);
      case 'ArrayExpression':
      case 'TupleExpression':
        return this.#listOf(parts.slice(1, -1), depth);
      case 'DictionaryExpression':
        return this.#dictionaryOf(parts.slice(1, -1), depth);
      case 'UnaryExpression':
        return this.combine(first, source.textOf(first), 0, this.of(second, depth), /^[+-]$/);
      case 'BinaryExpression':
        return this.combine(second, source.textOf(second), this.of(first, depth), this.of(third, depth));
      case 'MemberExpression':
        return this.#memberOf(node, parts, depth);
      case 'CallExpression':
        return source.refuse(node, 'a call has no value in a plan, since the plan is checked before anything runs');
      default:
        return unsupported(source, node);
    }
  }

  /** Python reads names that differ only in Unicode form as one name. */
  nameOf(node: SyntaxNode): string {
    const name = this.#read(node);
    if (!/^[\p{XID_Start}_]\p{XID_Continue}*$/u.test(name)) this.#source.refuse(node, `${quote(name)} is not a name`);
    return name.normalize('NFKC');
  }

  combine(node: SyntaxNode, operator: string, left: Value, right: Value, allowed = /^[-+*/]$/): Value {
    const source = this.#source;
    if (!allowed.test(operator)) source.refuse(node, `the operator ${operator} is not allowed; a plan has + - * and /`);
    if (operator === '+' && typeof left === 'string' && typeof right === 'string') {
      source.spend(node, (left.length + right.length) / TEXT_PER_FUEL);
      return left + right;
    }
    if (typeof left !== 'number' || typeof right !== 'number') return source.refuse(node, `${operator} needs numbers`);
    return this.#exact(node, { '+': left + right, '-': left - right, '*': left * right, '/': left / right }[operator]);
  }

  /** What a `for` loop goes over. */
  itemsOf(nodes: readonly SyntaxNode[]): readonly Value[] {
    const source = this.#source;
    const node = nodes[0] as SyntaxNode;
    const [callee, list] = node.name === 'CallExpression' && nodes.length === 1 ? source.partsOf(node) : [];
    if (callee && list && source.textOf(callee) === 'range' && !this.variables.has('range')) {
      return this.#range(node, this.#listOf(source.partsOf(list).slice(1, -1), 0));
    }
    const items = this.ofAll(nodes);
    return isList(items) ? items : source.refuse(node, 'a loop goes over a list, a tuple or range()');
  }

  /** Lists may share their parts, so a short plan could hold a huge value: each part is paid for. */
  toJson(node: SyntaxNode, value: Value, depth = 0): string {
    this.#source.spend(node, 1 + (typeof value === 'string' ? value.length / TEXT_PER_FUEL : 0));
    if (typeof value !== 'object' || value === null) return JSON.stringify(value);
    if (depth > MAX_DEPTH) this.#source.refuse(node, `a value is nested more than ${MAX_DEPTH} deep`);
    const inner = (item: Value): string => this.toJson(node, item, depth + 1);
    if (isList(value)) return `[${value.map(inner).join(',')}]`;
    return `{${[...value].map(([key, item]) => `${inner(key)}:${inner(item)}`).join(',')}}`;
  }

  #read(node: SyntaxNode): string {
    this.#source.spend(node, (node.to - node.from) / TEXT_PER_FUEL);
    return this.#source.textOf(node);
  }

  /** Beyond 2^53, Python's integers are exact and these are not. */
  #exact(node: SyntaxNode, value: number | undefined): number {
    if (value !== undefined && Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
    return this.#source.refuse(node, 'this is not a real number of a size that a plan can hold');
  }

  #listOf(nodes: readonly SyntaxNode[], depth: number): Value[] {
    return cutAt(',', nodes).map(([item, more]) =>
      more ? unsupported(this.#source, item?.name.startsWith('*') ? item : more) : this.of(item as SyntaxNode, depth),
    );
  }

  #dictionaryOf(nodes: readonly SyntaxNode[], depth: number): Value {
    const entries = new Map<string, Value>();
    for (const entry of cutAt(',', nodes)) {
      const [keyNode, , valueNode] = entry as [SyntaxNode, SyntaxNode, SyntaxNode];
      const key = this.of(keyNode, depth);
      if (typeof key !== 'string') return this.#source.refuse(keyNode, 'a key must be a string');
      if (entries.has(key)) this.#source.refuse(keyNode, `the key ${quote(key)} appears twice`);
      entries.set(key, this.of(valueNode, depth));
    }
    return entries;
  }

  #memberOf(node: SyntaxNode, parts: readonly SyntaxNode[], depth: number): Value {
    const [whole, subscript] = parts as [SyntaxNode, SyntaxNode];
    const [index, more] = subscript.name === 'Subscript' ? this.#source.partsOf(subscript).slice(1, -1) : [];
    if (!index || more) return this.#source.refuse(node, 'attributes are not allowed, and an index is one value');
    const [container, key] = [this.of(whole, depth), this.of(index, depth)];
    let found: Value | undefined;
    if (container instanceof Map) found = container.get(key);
    else if (isList(container) && Number.isInteger(key)) found = container.at(key as number);
    return found === undefined ? this.#source.refuse(node, 'there is no such item') : found;
  }

  #range(node: SyntaxNode, given: readonly Value[]): number[] {
    const [start, stop, step = 1] = (given.length === 1 ? [0, ...given] : given) as [number, number, number?];
    if (given.length === 0 || given.length > 3 || !given.every(Number.isInteger) || step === 0) {
      this.#source.refuse(node, 'range() takes one to three whole numbers, and a step that is not 0');
    }
    const length = Math.max(0, Math.ceil((stop - start) / step));
    this.#source.spend(node, length);
    return Array.from({ length }, (_, index) => start + index * step);
  }
}
