import { readFileSync, writeFileSync } from 'node:fs';
import { parseDocument } from 'yaml';

/** Edits a site file, so that a pause of a busy machine does not pass for a silent robot. */
export function neverStale(file) {
  const site = parseDocument(readFileSync(file, 'utf8'));
  site.setIn(['tolerance', 'stale'], '1h');
  writeFileSync(file, `${site}`);
}
