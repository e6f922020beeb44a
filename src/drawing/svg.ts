import type { Box, Point } from '../world/geometry.ts';
import { printable } from '../world/names.ts';

export type Attributes = Readonly<Record<string, string | number | undefined>>;

/** Names and messages stay text. */
export function escaped(text: string): string {
  return printable(text).replace(/[&<>"'\ufffe\uffff]/g, (mark) => `&#${Math.min(mark.charCodeAt(0), 0xfffd)};`);
}

const short = (value: number): number => Math.round(value * 10) / 10;

/** `inner` is markup. Only presentation attributes are used, so a drawing needs no exception from a page's policy. */
export function tag(name: string, attributes: Attributes, inner?: string): string {
  const written = Object.entries(attributes)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ` ${key}="${typeof value === 'number' ? short(value) : escaped(value as string)}"`);
  return `<${name}${written.join('')}${inner === undefined ? '/>' : `>${inner}</${name}>`}`;
}

const LETTER_WIDTH = 6.6;
const LINE_HEIGHT = 14;

export const widthOf = (text: string): number => text.length * LETTER_WIDTH;

/** One frame's part of a drawing: metres to pixels, and where labels already stand. */
export class Panel {
  readonly scale: number;
  readonly height: number;
  readonly #box: Box;
  readonly #width: number;
  readonly #left: number;
  readonly #top: number;
  readonly #taken: Box[] = [];

  constructor(box: Box, width: number, top: number, margin: number) {
    const [across, up] = [box[2] - box[0] || 1, box[3] - box[1] || 1];
    this.scale = Math.min((width - 2 * margin) / across, (0.7 * width) / up);
    this.height = up * this.scale;
    this.#box = box;
    this.#width = width;
    this.#left = (width - across * this.scale) / 2;
    this.#top = top;
  }

  at({ x, y }: Pick<Point, 'x' | 'y'>): [number, number] {
    return [this.#left + (x - this.#box[0]) * this.scale, this.#top + (this.#box[3] - y) * this.scale];
  }

  points(points: readonly Pick<Point, 'x' | 'y'>[]): string {
    return points.map((point) => this.at(point).map(short).join(',')).join(' ');
  }

  /** Text centred on the first of the spots where it covers no other label. With no such spot it is left out. */
  label(text: string, spots: readonly (readonly [number, number])[], attributes: Attributes): string {
    const half = widthOf(text) / 2;
    for (const [wanted, y] of spots) {
      const x = Math.max(half + 2, Math.min(this.#width - half - 2, wanted));
      const box: Box = [x - half, y - LINE_HEIGHT + 3, x + half, y + 3];
      if (
        this.#taken.some((other) => box[0] < other[2] && other[0] < box[2] && box[1] < other[3] && other[1] < box[3])
      ) {
        continue;
      }
      this.#taken.push(box);
      const halo = { stroke: '#fff', 'stroke-width': 3, 'stroke-linejoin': 'round', 'paint-order': 'stroke' };
      return tag('text', { x, y, 'text-anchor': 'middle', ...halo, ...attributes }, escaped(text));
    }
    return '';
  }
}
