import type { ArgKind, ArgType, Scalar, Value } from '../world/action-types.ts';
import type { Point } from '../world/geometry.ts';
import { quote } from '../world/names.ts';
import type { Vocabulary } from '../world/site.ts';
import type { Parsed } from '../world/strict-json.ts';
import type { Document } from './reader/document.ts';
import { checkName } from './reader/fields.ts';
import { toFlag, toNumber } from './reader/quantities.ts';
import { Names } from './reader/spelling.ts';

export type Literal = Scalar | Point;

/** `held` is an object or `none`, `area` a place or a region, and `any` the value of a site's own state key. */
export type Kind = Exclude<ArgKind, 'route'> | 'held' | 'area' | 'any';

/** Turns values as they were typed into values of a type, with the site's spelling of each name. */
export class Values {
  readonly #known: Partial<Record<Kind, readonly [what: string, names: Names]>>;

  constructor({ places, regions, objects }: Pick<Vocabulary, 'places' | 'regions' | 'objects'>) {
    this.#known = {
      place: ['place', new Names(Object.keys(places))],
      area: ['place or region', new Names([...Object.keys(places), ...Object.keys(regions)])],
      object: objects && ['object', new Names(objects)],
      held: objects && ['object', new Names([...objects, 'none'])],
    };
  }

  /** Notes a fault at `where` if the value does not fit. */
  read(kind: Kind, written: Literal, where: Document): Literal {
    const result = this.#convert(kind, written, where);
    if (result.ok) return result.value;
    where.fault(result.problem);
    return written;
  }

  /** The whole value of an argument. */
  readArg({ type }: Pick<ArgType, 'type'>, written: Literal | Literal[], where: Document): Value {
    if (type === 'route') return [written].flat().map((stop, at) => this.read('place', stop, where.at(at))) as Value;
    return Array.isArray(written) ? where.fail('expected a single value, not a list') : this.read(type, written, where);
  }

  /** A robot may report a name that the site lacks, so only a near miss of a known one is a fault. */
  readReported(kind: Kind, written: Literal, where: Document): Literal {
    const result = this.#convert(kind, written, where);
    const isOwn =
      !result.ok && kind in this.#known && typeof written === 'string' && !result.problem.includes('did you mean');
    return isOwn ? written : this.read(kind, written, where);
  }

  #convert(kind: Kind, written: Literal, where: Document): Parsed<Literal> {
    if (typeof written === 'object') {
      const fits = kind === 'place' || kind === 'area' || kind === 'any';
      return fits ? { ok: true, value: written } : { ok: false, problem: 'a point cannot stand here' };
    }
    if (kind === 'any') return { ok: true, value: written };
    if (kind === 'number') return toNumber(typeof written === 'boolean' ? String(written) : written);
    if (kind === 'boolean') return toFlag(String(written));
    const text = where.typed(written);
    if (kind === 'text') {
      return text.isWellFormed() ? { ok: true, value: text } : { ok: false, problem: `${quote(text)} is not Unicode` };
    }
    const known = this.#known[kind];
    if (!known) return checkName(text);
    const [what, names] = known;
    const value = names.find(text);
    return value === undefined ? { ok: false, problem: names.unknown(what, text) } : { ok: true, value };
  }
}
