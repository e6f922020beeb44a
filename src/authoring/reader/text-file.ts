import { closeSync, openSync, readSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { InputError } from '../../world/input-error.ts';

export const MAX_FILE_BYTES = 8 * 2 ** 20;
const PIECE_BYTES = 2 ** 16;

/** The text of a UTF-8 file, without its byte order mark. A pipe has no size to ask for, so bytes are counted. */
export function readText(file: string, maxBytes: number = MAX_FILE_BYTES): string {
  const pieces: Buffer[] = [];
  let handle: number | undefined;
  try {
    handle = openSync(file, 'r');
    for (let size = 0, got = 1; got > 0 && size <= maxBytes; size += got) {
      const piece = Buffer.allocUnsafe(PIECE_BYTES);
      got = readSync(handle, piece);
      pieces.push(got === PIECE_BYTES ? piece : Buffer.from(piece.subarray(0, got)));
    }
  } catch (error) {
    const cause = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? 'not a path';
    throw new InputError({ file, message: `cannot be read: ${cause}` });
  } finally {
    if (handle !== undefined) closeSync(handle);
  }
  return textOf(Buffer.concat(pieces), file, maxBytes);
}

/** As `readText`, for standard input. */
export async function readStandardInput(maxBytes: number): Promise<string> {
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of process.stdin as AsyncIterable<Buffer>) {
    pieces.push(piece);
    size += piece.length;
    if (size > maxBytes) break;
  }
  return textOf(Buffer.concat(pieces), 'standard input', maxBytes);
}

function textOf(bytes: Buffer, file: string, maxBytes: number): string {
  if (bytes.length > maxBytes) throw new InputError({ file, message: `is larger than ${maxBytes / 2 ** 20} MiB` });
  const text = new TextDecoder().decode(bytes);
  const broken = text.search(/[\0\ufffd]/);
  if (broken < 0) return text;
  const line = text.slice(0, broken).split('\n').length;
  throw new InputError({ file, line, message: 'this is not UTF-8 text; save the file as UTF-8' });
}
