import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { FILES, type GateFolder } from './folder.ts';

/** The shortest limit on a socket's path among the systems that Node supports. */
const MAX_PATH_BYTES = 100;

/** The socket lives in the gate folder, so the folder's permissions say who may use it. */
export async function atSocket<Result>(
  folder: Pick<GateFolder, 'path' | 'locate'>,
  use: (path: string) => Promise<Result>,
  file: string = FILES.control,
): Promise<Result> {
  const path = folder.locate(file);
  if (process.platform === 'win32') return use(join('\\\\?\\pipe', path));
  if (Buffer.byteLength(path) <= MAX_PATH_BYTES) return use(path);
  const shortcut = mkdtempSync(join(tmpdir(), 'authguard-'));
  try {
    symlinkSync(folder.path, join(shortcut, 'gate'));
    return await use(join(shortcut, 'gate', file));
  } finally {
    rmSync(shortcut, { recursive: true });
  }
}

/** Nothing if no process holds the gate. */
export function connectToOwner(folder: GateFolder): Promise<Socket | undefined> {
  return atSocket(
    folder,
    (path) =>
      new Promise((resolve, reject) => {
        const socket = connect(path, () => resolve(socket));
        socket.on('error', (error: NodeJS.ErrnoException) => {
          if (['ENOENT', 'ECONNREFUSED', 'ECONNRESET'].includes(error.code ?? '')) resolve(undefined);
          else reject(error);
        });
      }),
  );
}

/**
 * Listening is the lock on the folder. Nothing if another process holds it. Two processes that clear a dead
 * owner's socket at once may both succeed; the store's epoch then fences the first.
 */
export async function listenAsOwner(folder: GateFolder): Promise<Server | undefined> {
  const listen = (path: string): Promise<Server | undefined> =>
    new Promise((resolve, reject) => {
      const server = createServer().listen(path, () => resolve(server));
      server.on('error', (error: NodeJS.ErrnoException) =>
        error.code === 'EADDRINUSE' ? resolve(undefined) : reject(error),
      );
    });
  const server = await atSocket(folder, listen);
  if (server) return server;
  const owner = await connectToOwner(folder);
  owner?.destroy();
  if (owner) return undefined;
  rmSync(folder.locate(FILES.control), { force: true });
  return atSocket(folder, listen);
}
