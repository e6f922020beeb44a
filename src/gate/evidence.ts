import { hash } from 'node:crypto';
import type { Evidence } from './inputs.ts';

const KEPT_LENGTH = 1024;

export function evidenceOf(text: string): Evidence {
  if (text.length <= KEPT_LENGTH) return { text };
  return {
    text: text.slice(0, KEPT_LENGTH).toWellFormed(),
    sha256: hash('sha256', text),
    bytes: Buffer.byteLength(text),
  };
}
