import { readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { InputError } from '../../world/input-error.ts';

/** A square of 500 m at 5 cm a cell. */
const MAX_PIXELS = 100_000_000;
const MAX_BYTES = 512 * 2 ** 20;

/** Row by row from the top. */
export interface Image {
  readonly width: number;
  readonly height: number;
  /** One sample of grey for each pixel, or four: red, green, blue and alpha. */
  readonly channels: 1 | 4;
  readonly samples: Uint8Array | Uint16Array;
  /** The value of a white sample. */
  readonly white: number;
  readonly hasAlpha: boolean;
}

function checkSize(width: number, height: number): void {
  if (width * height === 0) throw new Error('the image is empty');
  if (width * height > MAX_PIXELS)
    throw new Error(`${width} x ${height} is more than ${MAX_PIXELS / 1e6} million pixels`);
}

/** Netpbm's greymap, raw (P5) or plain (P2). A comment may stand anywhere in the header. */
function decodePgm(bytes: Buffer): Image {
  const header = /^P([25])(?:\s|#[^\r\n]*[\r\n])+(\d+)(?:\s|#[^\r\n]*[\r\n])+(\d+)(?:\s|#[^\r\n]*[\r\n])+(\d+)\s/.exec(
    bytes.toString('latin1', 0, 16_384),
  );
  if (!header) throw new Error('the PGM header is cut short or damaged');
  const [kind, width, height, white] = header.slice(1).map(Number) as [number, number, number, number];
  checkSize(width, height);
  if (white < 1 || white > 65_535) throw new Error(`the PGM header gives ${white} as its largest value`);
  const count = width * height;
  const body = bytes.subarray(header[0].length);
  let samples: Image['samples'] = body;
  if (kind === 2) samples = plainSamples(body, count);
  else if (white > 255)
    samples = new Uint16Array(Math.min(count, body.length >> 1)).map((_, at) => body.readUInt16BE(2 * at));
  if (samples.length < count) throw new Error(`the image is truncated: it has ${samples.length} of ${count} pixels`);
  return { width, height, channels: 1, samples, white, hasAlpha: false };
}

function plainSamples(body: Buffer, count: number): Uint16Array {
  const samples = new Uint16Array(count);
  let filled = 0;
  for (const [word] of body.toString('latin1').matchAll(/#.*|\S+/g)) {
    if (word.startsWith('#') || filled === count) continue;
    if (!/^\d{1,5}$/.test(word)) throw new Error(`pixel ${filled + 1} is not a number`);
    samples[filled++] = Number(word);
  }
  return samples.subarray(0, filled);
}

function decodePng(bytes: Buffer): Image {
  // The size is checked before anything is inflated.
  if (bytes.length >= 24) checkSize(bytes.readUInt32BE(16), bytes.readUInt32BE(20));
  const { PNG } = createRequire(import.meta.url)('pngjs') as typeof import('pngjs');
  try {
    const { width, height, data, alpha } = PNG.sync.read(bytes);
    return { width, height, channels: 4, samples: data, white: 255, hasAlpha: alpha };
  } catch (error) {
    throw new Error(`the PNG is truncated or damaged (${(error as Error).message})`);
  }
}

export function readImage(file: string): Image {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) throw new Error('the image is missing');
    if (stats.size > MAX_BYTES) throw new Error(`the image is larger than ${MAX_BYTES / 2 ** 20} MiB`);
    const bytes = readFileSync(file);
    const magic = bytes.toString('latin1', 0, 4);
    if (magic === '\x89PNG') return decodePng(bytes);
    if (/^P[25]/.test(magic)) return decodePgm(bytes);
    throw new Error(bytes.length === 0 ? 'the image is empty' : 'this is not a PGM or PNG image');
  } catch (error) {
    throw new InputError({ file, message: (error as Error).message });
  }
}
