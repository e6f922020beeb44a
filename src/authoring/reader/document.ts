import { dirname, resolve } from 'node:path';
import type * as z from 'zod';
import { InputError, type Problem } from '../../world/input-error.ts';
import { printable } from '../../world/names.ts';
import { READ_ONCE } from '../../world/read-once.ts';
import { isObject, parseStrictJson } from '../../world/strict-json.ts';
import { complaintsOf, type Path, wordIssue } from './issues.ts';
import { MAX_FILE_BYTES, readText } from './text-file.ts';
import { parseTree, type Tree } from './yaml-tree.ts';

const MAX_PROBLEMS = 20;

interface Whole {
  readonly file: string | undefined;
  readonly value: unknown;
  readonly tree: () => Tree | undefined;
  readonly problems: Problem[];
}

/** Text in YAML or JSON, a value that a program built, or part of a file that is already open. */
export type Source = string | object;

/** A file that a person wrote, or a part of one. It knows the line of each value, and collects what is wrong. */
export class Document {
  readonly #whole: Whole;
  readonly #path: Path;

  private constructor(whole: Whole, path: Path) {
    this.#whole = whole;
    this.#path = path;
  }

  static read(file: string): Document {
    return Document.of(readText(file), file);
  }

  static of(source: Source, file?: string, firstLine = 1): Document {
    if (source instanceof Document) return source;
    if (typeof source !== 'string')
      return new Document({ file, value: source, tree: () => undefined, problems: [] }, []);
    if (source.length > MAX_FILE_BYTES) {
      throw new InputError({ file, message: `is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB` });
    }
    let parsed: Tree | undefined;
    const tree = (): Tree => {
      parsed ??= parseTree(source.replace(/\r\n?/g, '\n'), file, firstLine);
      return parsed;
    };
    // JSON is read many times faster without its lines, which only a message needs.
    const json = parseStrictJson(source, Infinity);
    const value = json.ok ? json.value : tree().value;
    if (value === null) throw new InputError({ file, message: 'is empty' });
    return new Document({ file, value, tree, problems: [] }, []);
  }

  get file(): string | undefined {
    return this.#whole.file;
  }

  get value(): unknown {
    return this.#path.reduce<unknown>((value, key) => (value as Container | undefined)?.[key], this.#whole.value);
  }

  /** The line of this value, or of the nearest one around it. */
  get line(): number | undefined {
    return this.#trail().at(-1)?.line;
  }

  at(...path: Path): Document {
    return new Document(this.#whole, [...this.#path, ...path]);
  }

  /** A path written in this file, as an absolute one. */
  locate(path: string): string {
    return resolve(dirname(this.file ?? '.'), path);
  }

  /** The characters typed for a value that YAML took for a number or a boolean. */
  typed(value: string | number | boolean): string {
    return typeof value === 'string' ? value : (this.#trail()[this.#path.length]?.typed ?? String(value));
  }

  /** Notes a problem here. `finish` throws them all. */
  fault(message: string): void {
    const where = this.#path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key).slice(0, 60)}`));
    const label = where.length > 0 ? `${where.join('').replace(/^\./, '')}: ` : '';
    const problem = { file: this.file, line: this.line, message: printable(label + message) };
    const { problems } = this.#whole;
    if (!problems.some((known) => known.message === problem.message)) problems.push(problem);
    if (problems.length >= MAX_PROBLEMS) this.finish();
  }

  finish(): void {
    const problems = this.#whole.problems.splice(0).sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
    if (problems.length > 0) throw new InputError(problems);
  }

  fail(message: string): never {
    this.fault(message);
    return this.finish() as never;
  }

  /** The value as the schema reads it. Throws `InputError` with the line and cause of each fault. */
  parse<T>(schema: z.ZodType<T>): T {
    let value = this.value;
    for (;;) {
      const result = schema.safeParse(value, { error: wordIssue, reportInput: true, ...READ_ONCE });
      if (result.success) return result.data;
      const complaints = complaintsOf(result.error.issues);
      const retyped = complaints.filter(({ asTyped, path }) => asTyped && isNumberOrFlag(path.reduce(enter, value)));
      if (retyped.length === 0) {
        for (const { path, message } of complaints) this.at(...path).fault(message);
        return this.finish() as never;
      }
      const copy = { value: structuredClone(value) };
      for (const { path } of retyped) {
        const parent = ['value', ...path].slice(0, -1).reduce(enter, copy) as Container;
        const key = path.at(-1) ?? 'value';
        parent[key] = this.at(...path).typed(parent[key] as number);
      }
      value = copy.value;
    }
  }

  #trail(): Tree[] {
    const trail: Tree[] = [];
    let tree = this.#whole.tree();
    for (const key of this.#path) {
      if (!tree) break;
      trail.push(tree);
      // Where a single item stands for a list, it is that list's first.
      tree = key === 0 && !Array.isArray(tree.value) ? tree : tree.at(key);
    }
    return tree ? [...trail, tree] : trail;
  }
}

type Container = Record<PropertyKey, unknown>;

const isNumberOrFlag = (value: unknown): boolean => typeof value === 'number' || typeof value === 'boolean';
const enter = (value: unknown, key: PropertyKey): unknown =>
  isObject(value) || Array.isArray(value) ? (value as Container)[key] : undefined;

/** Reads a YAML or JSON file against a schema. */
export function readFile<T>(file: string, schema: z.ZodType<T>): T {
  return Document.read(file).parse(schema);
}
