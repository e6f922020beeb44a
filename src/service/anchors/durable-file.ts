import { randomUUID } from 'node:crypto';
import { open, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';

/** After a crash the file is the old one or the whole new one. Once this resolves, it is the new one. */
export async function writeDurably(name: string, text: string | AsyncIterable<string>, mode = 0o644): Promise<void> {
  // A link may be what keeps an anchor on another disk, so it is followed and not replaced.
  const path = await realpath(name).catch(() => name);
  const draft = `${path}.${randomUUID().slice(0, 8)}.tmp`;
  const file = await open(draft, 'wx', mode).catch((error: Error) => {
    throw Object.assign(error, { message: error.message.replace(draft, path) });
  });
  try {
    await writeFile(file, text);
    await file.sync();
    await file.close();
    await rename(draft, path);
  } catch (error) {
    await file.close();
    await rm(draft, { force: true });
    throw error;
  }
  // Windows cannot sync a folder.
  if (process.platform === 'win32') return;
  const folder = await open(dirname(path), 'r');
  await folder.sync().finally(() => folder.close());
}
