import type { Grid } from '../world/grid.ts';

/** Blocks along the longer side. A finer grid is drawn coarser, which bounds the size of a drawing. */
const MAX_BLOCKS = 800;

/**
 * SVG path data, in cells, that covers the cells with a wanted value. Runs that repeat from row to row become one
 * rectangle. A block counts if any cell in it does, so thin walls never vanish.
 */
export function outlineOf({ width, height, cells }: Grid, wanted: (value: number) => boolean): string {
  const size = Math.ceil(Math.max(width, height) / MAX_BLOCKS);
  const columns = Math.ceil(width / size);
  const isWanted = Uint8Array.from({ length: 102 }, (_, value) => Number(wanted(value - 1)));
  const parts: string[] = [];
  /** The first row of each rectangle that is still growing, by its run. */
  let open = new Map<number, number>();
  for (let row = 0; row < height + size; row += size) {
    const blocks = new Uint8Array(columns + 1);
    for (let line = row; line < Math.min(row + size, height); line++) {
      for (let column = 0; column < width; column++) {
        if (isWanted[(cells[line * width + column] as number) + 1]) blocks[(column / size) | 0] = 1;
      }
    }
    const next = new Map<number, number>();
    for (let first = blocks.indexOf(1); first >= 0;) {
      const end = blocks.indexOf(0, first);
      const run = first * 1024 + end;
      next.set(run, open.get(run) ?? row);
      open.delete(run);
      first = blocks.indexOf(1, end);
    }
    for (const [run, since] of open) {
      const left = (run >> 10) * size;
      const across = Math.min((run & 1023) * size, width) - left;
      parts.push(`M${left} ${since}h${across}v${Math.min(row, height) - since}h-${across}z`);
    }
    open = next;
  }
  return parts.join('');
}
