import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/python';
import { InputError } from '../../world/input-error.ts';

/** Lezer would otherwise repair a broken plan, and hand back a tree of something else. */
const strictParser = parser.configure({ strict: true });

/** A null, half of a character, or a line that is continued at the end of the file or before its first word. */
const ONLY_LEZER_TAKES = /\0|\p{Cs}|\\\n$|(?<![^\n])[ \t\f]*\\\n/u;

/** The text of a plan and its syntax tree. It knows the line of each node. */
export class Source {
  readonly #text: string;
  readonly #file: string | undefined;
  readonly #lineStarts = [0];
  #fuel: number;

  /** `fuel` bounds the work that the plan's loops and values can cause. */
  constructor(text: string, file: string | undefined, fuel: number) {
    this.#text = text;
    this.#file = file;
    this.#fuel = fuel;
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) this.#lineStarts.push(at + 1);
  }

  parse(): SyntaxNode {
    const from = this.#text.search(ONLY_LEZER_TAKES);
    if (from >= 0) this.refuse({ from }, 'this is not valid Python');
    const parse = strictParser.startParse(this.#text);
    try {
      for (;;) {
        const tree = parse.advance();
        if (!tree) continue;
        // Even a strict parser cuts a tree that is too deep.
        for (const cursor = tree.cursor(); cursor.next();) {
          if (cursor.type.isError) this.refuse(cursor, 'this is not valid Python');
        }
        return tree.topNode;
      }
    } catch (error) {
      if (error instanceof InputError) throw error;
      return this.refuse({ from: Math.min(parse.parsedPos, this.#text.trimEnd().length) }, 'this is not valid Python');
    }
  }

  textOf({ from, to }: SyntaxNode): string {
    return this.#text.slice(from, to);
  }

  lineOf({ from }: { readonly from: number }): number {
    let [low, high] = [0, this.#lineStarts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#lineStarts[middle] as number) <= from) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** What stands before the node on its line. */
  before(node: SyntaxNode): string {
    return this.#text.slice(this.#lineStarts[this.lineOf(node) - 1], node.from);
  }

  /** The children of a node, without comments. */
  partsOf(node: SyntaxNode): SyntaxNode[] {
    const parts: SyntaxNode[] = [];
    for (let part = node.firstChild; part; part = part.nextSibling) {
      this.spend(node, 1);
      if (part.name !== 'Comment') parts.push(part);
    }
    return parts;
  }

  spend(node: SyntaxNode, fuel: number): void {
    this.#fuel -= fuel;
    if (this.#fuel < 0) this.refuse(node, 'the plan is too large once its loops and values are written out');
  }

  refuse(node: { readonly from: number }, message: string): never {
    throw new InputError({ file: this.#file, line: this.lineOf(node), message });
  }
}

/** Cuts a list of nodes at each node of the given name. An empty last piece, as after a trailing comma, is dropped. */
export function cutAt(name: string, nodes: readonly SyntaxNode[]): SyntaxNode[][] {
  const pieces: SyntaxNode[][] = [[]];
  for (const node of nodes) {
    if (node.name === name) pieces.push([]);
    else pieces.at(-1)?.push(node);
  }
  return pieces.at(-1)?.length === 0 ? pieces.slice(0, -1) : pieces;
}

const WORDS: Readonly<Record<string, string>> = {
  FormatString: 'an f-string',
  ImportStatement: 'import',
  IfStatement: 'if',
  WhileStatement: 'while',
  TryStatement: 'try',
  WithStatement: 'with',
  FunctionDefinition: 'def',
  '*': 'unpacking with *',
  '**': 'unpacking with **',
};

/** Refuses a construct that a plan cannot hold, by its name. */
export function unsupported(source: Source, node: SyntaxNode): never {
  const name = Object.hasOwn(WORDS, node.name) ? WORDS[node.name] : node.name.replace(/\B[A-Z]/g, ' $&').toLowerCase();
  const allowed = 'A plan holds calls of actions, literals, variables, and for loops over lists or range()';
  return source.refuse(node, `${name} is not allowed here. ${allowed}`);
}
