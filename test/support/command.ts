import { execFile } from 'node:child_process';
import { resolve } from 'node:path';

export const COMMAND = resolve('dist/authguard.cjs');

/** Runs the built command to its end. A signal that ends it stands in place of its status. */
export function runCommand(cwd: string, args: string[], variables = {}) {
  const options = { cwd, env: { ...process.env, ...variables }, maxBuffer: 2 ** 28 };
  return new Promise<{ status: number | string; stdout: string; stderr: string }>((done) => {
    execFile(process.execPath, [COMMAND, ...args], options, (error, stdout, stderr) =>
      done({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}
