import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';

/** The fenced blocks of one language in a page of the manual. */
export function blocksOf(page, language) {
  return [...readFileSync(page, 'utf8').matchAll(/^```(\w*)\n(.*?)^```$/gms)].flatMap(([, found, text]) =>
    found === language ? [text] : [],
  );
}

/** A copy of an example, in which the package and its command are installed. */
export function readersDesk(example) {
  const scratch = mkdtempSync(join(tmpdir(), 'authguard-manual-'));
  onTestFinished(() => rmSync(scratch, { recursive: true, force: true }));
  const folder = join(scratch, 'desk');
  cpSync(example, folder, { recursive: true });
  mkdirSync(join(scratch, 'node_modules'));
  symlinkSync(resolve('.'), join(scratch, 'node_modules/authguard-r'));
  const prelude = `set -e; authguard() { "${process.execPath}" "${resolve('dist/authguard.cjs')}" "$@"; }`;
  /** Runs commands as written. One that ends in `# exits 1` must do so. */
  const shell = (commands) => {
    const script = commands.replace(/^(.*?)\s+# exits 1$/gm, 'status=0; $1 || status=$?; test $status = 1');
    return execFileSync('bash', ['-c', `${prelude}\n${script}`], { cwd: folder, encoding: 'utf8', stdio: 'pipe' });
  };
  return { folder, shell };
}
