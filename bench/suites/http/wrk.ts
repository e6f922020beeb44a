import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Bench, Timing } from '../../measure.ts';

export interface Load {
  readonly url: string;
  readonly bodies: readonly object[];
  readonly token?: string;
  /** Gives each request an idempotency key of its own. */
  readonly isKeyed?: boolean;
}

export interface Measured extends Timing {
  readonly requests: number;
  readonly perSecond: number;
  /** Answers that were not 2xx, and connections that broke. */
  readonly errors: number;
}

/** Posts the bodies in turn, from one thread of wrk. */
export async function wrk(bench: Bench, load: Load, connections: number, seconds: number): Promise<Measured> {
  const script = join(bench.scratch, `${randomUUID()}.lua`);
  const next = load.isKeyed
    ? `wrk.headers["Idempotency-Key"] = "${randomUUID()}" .. at; return wrk.format("POST", nil, nil, bodies[at % #bodies + 1])`
    : 'return made[at % #made + 1]';
  writeFileSync(
    script,
    `wrk.headers["Content-Type"] = "application/json"
    wrk.headers["Authorization"] = "Bearer ${load.token ?? 'x'.repeat(43)}"
    local bodies, made, at = { ${load.bodies.map((body) => `[[${JSON.stringify(body)}]]`).join(',')} }, {}, 0
    function init() for index, body in ipairs(bodies) do made[index] = wrk.format("POST", nil, nil, body) end end
    function request() at = at + 1; ${next} end
    function done(all, latency)
      local errors = all.errors.status + all.errors.connect + all.errors.read + all.errors.write
      print(string.format('{"requests":%d,"perSecond":%f,"errors":%d,"p50":%d,"p95":%d,"p99":%d}', all.requests,
        all.requests * 1e6 / all.duration, errors, latency:percentile(50), latency:percentile(95), latency:percentile(99)))
    end`,
  );
  const args = ['-t1', `-c${connections}`, `-d${seconds}s`, '-s', script, load.url];
  const { stdout } = await promisify(execFile)('wrk', args).catch((error) => {
    throw error.code === 'ENOENT'
      ? new Error('This suite needs wrk on the PATH (Debian: apt-get install wrk).')
      : error;
  });
  return JSON.parse(stdout.trim().split('\n').at(-1) as string);
}
