import {
  type AliasEvent,
  CORE_SCHEMA,
  EVENT_ID,
  type Event,
  getScalarValue,
  type MappingEvent,
  NOT_RESOLVED,
  SCALAR_STYLE,
  type ScalarEvent,
  type SequenceEvent,
} from 'js-yaml';
import { InputError } from '../../world/input-error.ts';
import { quote } from '../../world/names.ts';
import { isObject, MAX_DEPTH } from '../../world/strict-json.ts';
import { toName } from './spelling.ts';
import { eventsOf, TOO_DEEP } from './yaml-events.ts';

/** Values that aliases may add. A few lines of nested aliases could otherwise stand for billions. */
const MAX_ALIASED = 200_000;

/** A value with where and how it was typed. */
export class Tree {
  readonly value: unknown;
  readonly line: number;
  readonly typed: string | undefined;
  /** A list's items, or a map's values in the order of `keys`. */
  readonly items: readonly Tree[] | undefined;
  readonly keys: readonly string[] | undefined;
  #byKey: Map<string, Tree | undefined> | undefined;

  constructor(value: unknown, line: number, typed?: string, items?: readonly Tree[], keys?: readonly string[]) {
    this.value = value;
    this.line = line;
    this.typed = typed;
    this.items = items;
    this.keys = keys;
  }

  /** A key is found as it was typed, or by the name that it stands for. */
  at(key: PropertyKey): Tree | undefined {
    const { keys, items = [] } = this;
    if (!keys) return items[Number(key)];
    this.#byKey ??= new Map([...keys.map(toName), ...keys].map((each, at) => [each, items[at % keys.length]]));
    return this.#byKey.get(String(key));
  }
}

/** Parses YAML 1.2, of which JSON is a part. */
export function parseTree(text: string, file: string | undefined, firstLine: number): Tree {
  return new Builder(text, file, firstLine).document();
}

type NodeEvent = ScalarEvent | SequenceEvent | MappingEvent;

class Builder {
  readonly #file: string | undefined;
  readonly #firstLine: number;
  readonly #source: string;
  readonly #events: readonly Event[];
  /** The number of the event at which each anchored value begins. An alias reads those events again. */
  readonly #anchors = new Map<string, number>();
  readonly #targets = new Map<Event, number | undefined>();
  readonly #lines: Int32Array;
  #next = 1;
  #copying = false;
  #aliased = 0;

  constructor(text: string, file: string | undefined, firstLine: number) {
    this.#file = file;
    this.#firstLine = firstLine;
    const { source, events } = eventsOf(text, (line, message) => this.#fail(line + firstLine - 1, message));
    this.#source = source;
    this.#events = events;
    this.#lines = new Int32Array(events.length + 1);
    let [line, end] = [firstLine, source.indexOf('\n')];
    for (let at = 0; at < events.length; at++) {
      for (const start = startOf(events[at] as Event); end >= 0 && end < start; line++)
        end = source.indexOf('\n', end + 1);
      this.#lines[at] = line;
    }
  }

  document(): Tree {
    return this.#events.length === 0 ? new Tree(null, this.#firstLine) : this.#value(this.#line, 0);
  }

  get #line(): number {
    return this.#lines[this.#next] as number;
  }

  #fail(line: number, message: string): never {
    throw new InputError({ file: this.#file, line, message });
  }

  /** Steps over the end of a list or a map, if it is next. */
  #ends(): boolean {
    if (this.#events[this.#next]?.type !== EVENT_ID.POP) return false;
    this.#next++;
    return true;
  }

  #value(line: number, depth: number): Tree {
    if (depth > MAX_DEPTH) this.#fail(line, TOO_DEEP);
    if (this.#copying && ++this.#aliased > MAX_ALIASED)
      this.#fail(line, `aliases stand for more than ${MAX_ALIASED} values`);
    const event = this.#take();
    if (event.type === EVENT_ID.ALIAS) return this.#copy(event, line, depth);
    if (event.type === EVENT_ID.SCALAR) return this.#scalar(event, line);
    if (event.tagStart >= 0 && this.#tagOf(event) !== (event.type === EVENT_ID.MAPPING ? '!!map' : '!!seq'))
      this.#refuseTag(event, line);
    if (event.type === EVENT_ID.MAPPING) return this.#map(line, depth);
    const items: Tree[] = [];
    while (!this.#ends()) items.push(this.#value(this.#line, depth + 1));
    const values = items.map(({ value }) => value);
    return new Tree(values, line, undefined, items);
  }

  #take(): NodeEvent | AliasEvent {
    const event = this.#events[this.#next++] as NodeEvent | AliasEvent;
    if (event.anchorStart < 0 || this.#copying) return event;
    const name = this.#source.slice(event.anchorStart, event.anchorEnd);
    if (event.type !== EVENT_ID.ALIAS) this.#anchors.set(name, this.#next - 1);
    else if (this.#anchors.has(name)) this.#targets.set(event, this.#anchors.get(name));
    else this.#fail(this.#lines[this.#next - 1] as number, `unknown anchor ${quote(name)}`);
    return event;
  }

  #copy(alias: Event, line: number, depth: number): Tree {
    const [next, copying] = [this.#next, this.#copying];
    // Only an alias inside the value that it names can be met before its turn.
    this.#next = this.#targets.get(alias) ?? this.#fail(line, TOO_DEEP);
    this.#copying = true;
    const tree = this.#value(line, depth);
    [this.#next, this.#copying] = [next, copying];
    return tree;
  }

  #scalar(event: ScalarEvent, line: number): Tree {
    const typed = getScalarValue(this.#source, event);
    let value: unknown = typed;
    if (event.tagStart >= 0) {
      const name = this.#tagOf(event).replace('!!', 'tag:yaml.org,2002:');
      const tag = CORE_SCHEMA.lookupScalarTag(name);
      value = tag ? tag.resolve(typed, true, name) : NOT_RESOLVED;
      if (value === NOT_RESOLVED) this.#refuseTag(event, line);
    } else if (event.style === SCALAR_STYLE.PLAIN) value = CORE_SCHEMA.resolveImplicitScalarTag(typed).value;
    // A name such as 1e999 is text, and as text no number field takes it.
    return new Tree(typeof value === 'number' && !Number.isFinite(value) ? typed : value, line, typed);
  }

  #tagOf({ tagStart, tagEnd }: NodeEvent): string {
    return this.#source.slice(tagStart, tagEnd);
  }

  #refuseTag(event: NodeEvent, line: number): never {
    return this.#fail(line, `not valid YAML or JSON: the tag ${quote(this.#tagOf(event))} does not fit here`);
  }

  #map(line: number, depth: number): Tree {
    const value: Record<string, unknown> = {};
    const keys: string[] = [];
    const items: Tree[] = [];
    const put = (key: string, tree: Tree): void => {
      value[key] = tree.value;
      keys.push(key);
      items.push(tree);
    };
    const merged: Tree[] = [];
    while (!this.#ends()) {
      const keyLine = this.#line;
      const event = this.#take();
      if (event.type !== EVENT_ID.SCALAR) this.#fail(keyLine, 'a key must be a plain word');
      const key = getScalarValue(this.#source, event);
      if (key === '__proto__') this.#fail(keyLine, 'a key cannot be "__proto__"');
      if (Object.hasOwn(value, key)) this.#fail(keyLine, `the key ${quote(key)} appears twice`);
      const tree = this.#withDecimals(this.#value(keyLine, depth + 1));
      if (key !== '<<') put(key, tree);
      else merged.push(...(Array.isArray(tree.value) ? (tree.items ?? []) : [tree]));
    }
    for (const base of merged) {
      if (!isObject(base.value)) this.#fail(base.line, '"<<" merges only maps');
      for (const key of base.keys ?? []) if (!Object.hasOwn(value, key)) put(key, base.at(key) as Tree);
    }
    return new Tree(value, line, undefined, items, keys);
  }

  /** YAML reads `{ speed: 0,6 }` as a speed of 0 and a key "6". This gives the `0,6` back. */
  #withDecimals(tree: Tree): Tree {
    if (typeof tree.value !== 'number') return tree;
    const [whole, key, value] = this.#events.slice(this.#next - 1, this.#next + 2);
    if (whole?.type !== EVENT_ID.SCALAR || key?.type !== EVENT_ID.SCALAR || value?.type !== EVENT_ID.SCALAR)
      return tree;
    const rest = this.#source.slice(whole.valueEnd, key.valueEnd + 1);
    if (value.valueStart >= 0 || !/^,\d[^:]*$/.test(rest)) return tree;
    this.#next += 2;
    return new Tree(`${tree.typed},${getScalarValue(this.#source, key)}`, tree.line);
  }
}

/** -1 for what takes no room in the text. */
function startOf(event: Event): number {
  if (event.type === EVENT_ID.SCALAR) return event.valueStart;
  if (event.type === EVENT_ID.ALIAS) return event.anchorStart;
  return event.type === EVENT_ID.MAPPING || event.type === EVENT_ID.SEQUENCE ? event.start : -1;
}
