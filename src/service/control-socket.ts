import { mkdtempDisposableSync, rmSync, symlinkSync } from 'node:fs';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../world/input-error.ts';

export const CONTROL_SOCKET = 'control.sock';
/** Milliseconds to wait for a short command to let go of a gate. */
export const PATIENCE = 10_000;
export const RETRY = 25;

interface Folder {
  /** Absolute. */
  readonly path: string;
}

export const inUse = ({ path }: Folder): InputError =>
  new InputError({ file: path, message: 'is in use by another process. A gate has one owner at a time.' });

/** The shortest limit on a socket's path among the systems that Node supports. */
const MAX_PATH_BYTES = 100;

/** The socket lives in the gate folder, so the folder's permissions say who may use it. */
export async function atSocket<Result>(
  folder: Folder,
  use: (path: string) => Promise<Result>,
  file: string = CONTROL_SOCKET,
): Promise<Result> {
  const path = join(folder.path, file);
  if (process.platform === 'win32') return use(join('\\\\?\\pipe', path));
  if (Buffer.byteLength(path) <= MAX_PATH_BYTES) return use(path);
  using shortcut = mkdtempDisposableSync(join(tmpdir(), 'authguard-'));
  symlinkSync(folder.path, join(shortcut.path, 'gate'));
  return await use(join(shortcut.path, 'gate', file));
}

/** Nothing if no process holds the gate. */
export function connectToOwner(folder: Folder): Promise<Socket | undefined> {
  return atSocket(
    folder,
    (path) =>
      new Promise((resolve, reject) => {
        const socket = connect(path, () => resolve(socket));
        socket.on('error', (error: NodeJS.ErrnoException) => {
          if (['ENOENT', 'ENOTDIR', 'ECONNREFUSED', 'ECONNRESET'].includes(error.code ?? '')) resolve(undefined);
          else if (error.code !== 'EACCES') reject(error);
          else reject(new InputError({ file: folder.path, message: "is another user's gate: permission denied" }));
        });
      }),
  );
}

/**
 * Listening is the lock on the folder. Nothing if another process holds it. Two processes that clear a dead
 * owner's socket at once may both succeed; the store's epoch then fences the first.
 */
export async function listenAsOwner(folder: Folder): Promise<Server | undefined> {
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
  rmSync(join(folder.path, CONTROL_SOCKET), { force: true });
  return atSocket(folder, listen);
}
