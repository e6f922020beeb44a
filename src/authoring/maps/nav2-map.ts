import * as z from 'zod';
import { FREE, type Grid, OCCUPIED, UNKNOWN } from '../../world/grid.ts';
import { Document } from '../reader/document.ts';
import * as field from '../reader/fields.ts';
import { type Image, readImage } from './image.ts';

const fraction = field.nonnegative.pipe(z.number().max(1));

/** Nav2 ignores other keys, and other tools add some. */
const mapSchema = z.object({
  image: field.text,
  mode: field.oneOf(['trinary', 'scale', 'raw']).default('trinary'),
  resolution: field.number.pipe(z.number().min(0.001).max(100)),
  origin: z.tuple([field.coordinate, field.coordinate, field.number], 'expected [x, y, yaw]'),
  negate: field.scalar
    .transform((written) => ({ 0: false, 1: true })[String(written)] ?? String(written))
    .pipe(field.flag)
    .default(false),
  occupied_thresh: fraction,
  free_thresh: fraction,
});
export type MapFile = z.infer<typeof mapSchema>;

/** A map's YAML file, with the path of its image made absolute. */
export function readMapFile(file: string): MapFile {
  const doc = Document.read(file);
  const map = doc.parse(mapSchema);
  if (map.free_thresh > map.occupied_thresh) doc.at('free_thresh').fail('must not be above occupied_thresh');
  return { ...map, image: doc.locate(map.image) };
}

/** The value that Nav2's map server gives a pixel of this brightness, from 0 to 1. */
function cellValue({ mode, negate, occupied_thresh: occupied, free_thresh: free }: MapFile, shade: number): number {
  if (mode === 'raw') return Math.round(shade * 255) <= OCCUPIED ? Math.round(shade * 255) : UNKNOWN;
  const darkness = negate ? shade : 1 - shade;
  if (darkness > occupied) return OCCUPIED;
  if (darkness < free) return FREE;
  return mode === 'trinary' || occupied === free ? UNKNOWN : Math.round(((darkness - free) / (occupied - free)) * 100);
}

function cellsOf(map: MapFile, { width, height, channels, samples, white, hasAlpha }: Image): Int8Array {
  // In trinary mode the map server averages alpha in with the colours. In scale mode, transparent means unknown.
  const summed = channels === 1 ? 1 : hasAlpha && map.mode === 'trinary' ? 4 : 3;
  const opaqueOnly = hasAlpha && map.mode === 'scale';
  const values = new Int8Array(summed * white + 1).map((_, sum) => cellValue(map, sum / (summed * white)));
  const cells = new Int8Array(width * height);
  for (let row = 0; row < height; row++) {
    let from = (height - 1 - row) * width * channels;
    for (let to = row * width; to < (row + 1) * width; to++, from += channels) {
      let sum = samples[from] as number;
      for (let channel = 1; channel < summed; channel++) sum += samples[from + channel] as number;
      cells[to] = opaqueOnly && samples[from + 3] !== white ? UNKNOWN : (values[sum] ?? UNKNOWN);
    }
  }
  return cells;
}

/** Reads a Nav2 map, keep-out mask or speed mask. */
export function readMap(file: string): Grid {
  const map = readMapFile(file);
  const image = readImage(map.image);
  const { resolution, origin } = map;
  return { width: image.width, height: image.height, resolution, origin, cells: cellsOf(map, image) };
}
