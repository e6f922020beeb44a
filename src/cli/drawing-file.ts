import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError } from '../world/input-error.ts';

/** Checks the path before any work is done, and returns what writes the drawing there. */
export function drawingFile(file: string): (svg: string) => void {
  // A slip of the hand must not overwrite a site or a plan.
  if (!/\.svg$/i.test(file)) throw new InputError({ file, message: 'the drawing is SVG: name it .svg' });
  mkdirSync(dirname(file), { recursive: true });
  return (svg) => writeFileSync(file, svg);
}
