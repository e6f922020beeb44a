import type { Box } from '../wire.ts';

type Pair = readonly [number, number];

const MARGIN = 12;
/** Of the font's size. */
const LETTER_WIDTH = 0.56;
const NARROW = 520;

const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));

/** Metres to pixels, and where labels already stand. */
export class Viewport {
  readonly scale: number;
  readonly fontSize: number;
  readonly #size: Pair;
  readonly #origin: Pair;
  readonly #taken: Box[] = [];

  /** Zoomed in, it keeps `focus` in the middle as far as the box allows. */
  constructor([minX, minY, maxX, maxY]: Box, size: Pair, zoom: number, focus?: { x: number; y: number }) {
    const [across, up] = [size[0] - 2 * MARGIN, size[1] - 2 * MARGIN];
    this.scale = zoom * Math.max(1e-9, Math.min(across / (maxX - minX || 1), up / (maxY - minY || 1)));
    const middle = (least: number, most: number, pixels: number, wanted = (least + most) / 2): number => {
      const half = Math.min(pixels / this.scale, most - least) / 2;
      return clamp(wanted, least + half, most - half);
    };
    this.fontSize = size[0] < NARROW && zoom === 1 ? 10 : 12;
    this.#size = size;
    this.#origin = [
      size[0] / 2 - middle(minX, maxX, across, focus?.x) * this.scale,
      size[1] / 2 + middle(minY, maxY, up, focus?.y) * this.scale,
    ];
  }

  /** For what is drawn in metres. */
  get transform(): string {
    return `translate(${this.#origin.join(' ')}) scale(${this.scale} ${-this.scale})`;
  }

  at({ x, y }: { x: number; y: number }): Pair {
    return [this.#origin[0] + x * this.scale, this.#origin[1] - y * this.scale];
  }

  /** The nearest point that is in sight. */
  inSight([x, y]: Pair): Pair {
    return [clamp(x, MARGIN, this.#size[0] - MARGIN), clamp(y, MARGIN, this.#size[1] - MARGIN)];
  }

  widthOf(text: string): number {
    return text.length * LETTER_WIDTH * this.fontSize;
  }

  /** The first of the spots where the text is in sight and covers no other label, if there is one. */
  label(text: string, spots: readonly Pair[]): { x: number; y: number } | undefined {
    const half = this.widthOf(text) / 2;
    for (const [wanted, y] of spots) {
      if (wanted < 0 || wanted > this.#size[0] || y < this.fontSize || y > this.#size[1] - 4) continue;
      const x = clamp(wanted, half + 4, this.#size[0] - half - 4);
      const box: Box = [x - half, y - this.fontSize, x + half, y + 3];
      if (this.#taken.some((other) => box[0] < other[2] && other[0] < box[2] && box[1] < other[3] && other[1] < box[3]))
        continue;
      this.#taken.push(box);
      return { x, y };
    }
    return undefined;
  }

  /** A round length of at most 80 pixels. */
  ruler(): { metres: number; pixels: number } {
    const power = 10 ** Math.floor(Math.log10(80 / this.scale));
    const metres = Number((power * ([5, 2].find((step) => step * power * this.scale <= 80) ?? 1)).toPrecision(1));
    return { metres, pixels: metres * this.scale };
  }
}
