import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import { PassThrough, Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { Worker } from 'node:worker_threads';
import { Hono } from 'hono';
import * as z from 'zod';
import { EXPORT_FORMATS } from '../service/audit/export.ts';
import { FILTER_FIELDS, findNewest } from '../service/audit/query.ts';
import { collectSeldom } from '../service/collector.ts';
import type { Host } from '../service/host.ts';
import { messageOf } from '../world/input-error.ts';
import type { Job } from './audit-jobs.ts';
import { lineOf, shown } from './lines.ts';
import { atMost, bodyOf, checked, refuse, type SignedIn } from './requests.ts';
import { Tickets } from './tickets.ts';
import type { Found, Opened, Verification } from './wire.ts';

const PAGE = 50;
const MAX_JOBS = 4;
const DOWNLOAD_LIFETIME = 60_000;
const MAX_SHOWN = 200_000;

const small = atMost(4096);
const values = z.array(z.string().max(200)).max(20).optional();
const bound = z.number().nonnegative().optional();
const filterSchema = z.strictObject({
  ...Object.fromEntries(FILTER_FIELDS.map((field) => [field, values])),
  ...{ from: z.int().positive().optional(), to: z.int().positive().optional(), since: bound, until: bound },
});

/** One gate's audit view. */
export class Audit {
  readonly #host: Host;
  readonly #sealKey: Buffer;
  readonly #jobs = new Set<Readable>();
  readonly #downloads = new Tickets<Job & { job: 'export' }>(DOWNLOAD_LIFETIME);
  #verification: Verification = { state: 'unchecked', done: 0, total: 0 };

  constructor(host: Host, sealKey: Buffer) {
    this.#host = host;
    this.#sealKey = sealKey;
  }

  close(): void {
    for (const output of this.#jobs) output.destroy();
  }

  routes(): Hono<SignedIn> {
    const { store } = this.#host;
    return new Hono<SignedIn>()
      .post('/search', small, async (c) => {
        const filter = await bodyOf(c, filterSchema);
        const withPrivate = c.var.viewer.seesPrivate;
        // A search that the newest records answer needs no thread.
        const { records, next } = await findNewest(store, { filter, limit: PAGE, budget: 1, sealKey: this.#sealKey });
        const lines = records.map((record) => lineOf(record, withPrivate));
        if (next === null || lines.length === PAGE) return c.json({ lines, next } satisfies Found);
        const job: Job = { job: 'find', filter: { ...filter, to: next }, limit: PAGE - lines.length, withPrivate };
        const older = (await json(this.#start(job, c.req.raw.signal))) as Found;
        return c.json({ lines: [...lines, ...older.lines], next: older.next } satisfies Found);
      })
      .get('/records/:seq', async (c) =>
        c.json(await this.#open(checked(Number(c.req.param('seq')), z.int().positive()), c.var.viewer.seesPrivate)),
      )
      .get('/verification', (c) => c.json(this.#verification))
      .post('/verification', (c) => {
        if (this.#verification.state !== 'checking') void this.#verify(this.#start({ job: 'verify' }));
        return c.json(this.#verification);
      })
      .post('/exports', small, async (c) => {
        const asked = await bodyOf(
          c,
          z.object({ filter: filterSchema, format: z.enum(EXPORT_FORMATS), withPrivate: z.boolean() }),
        );
        if (asked.withPrivate && !c.var.viewer.seesPrivate) refuse(403, 'Only an operator may see private fields.');
        this.#needRoom();
        return c.json({ ticket: this.#downloads.issue({ job: 'export', ...asked }) });
      });
  }

  /** A browser's download carries no header, so a ticket that is good once stands in for the session. */
  download(ticket: string): Response {
    const job = this.#downloads.spend(ticket) ?? refuse(403, 'This download has been used or has expired.');
    const name = `${this.#host.gate.robot.replace(/[^\w.-]/g, '_')}-log.${job.format}`;
    const headers = {
      'content-type': 'application/octet-stream',
      'content-disposition': `attachment; filename="${name}"`,
    };
    // The whole log passes through the gate's heap.
    collectSeldom();
    return new Response(Readable.toWeb(this.#start(job)) as ReadableStream, { headers });
  }

  async #open(seq: number, seesPrivate: boolean): Promise<Opened> {
    const query = { filter: { from: seq, to: seq }, limit: 1, sealKey: seesPrivate ? this.#sealKey : undefined };
    const [record] = (await findNewest(this.#host.store, query)).records;
    if (!record) refuse(404, `Record ${seq} is not in the store. It may have been archived.`);
    const { secret, ...open } = record;
    const text = (value: object): string => shown(JSON.stringify(value, null, 2), MAX_SHOWN);
    return { line: lineOf(record, seesPrivate), public: text(open), private: secret && text(secret) };
  }

  async #verify(output: Readable): Promise<void> {
    const time = Date.now();
    this.#verification = { state: 'checking', done: 0, total: 0 };
    try {
      for await (const line of createInterface({ input: output })) this.#verification = { ...JSON.parse(line), time };
    } catch (error) {
      this.#verification = { state: 'failed', time, done: 0, total: 0, problem: messageOf(error) };
    }
  }

  #needRoom(): void {
    if (this.#jobs.size >= MAX_JOBS) refuse(429, 'Too many searches and exports are running. Try again shortly.');
  }

  /** The job's output. A slow reader slows only the job; one who leaves ends it; a failure is never a clean end. */
  #start(job: Job, signal?: AbortSignal): Readable {
    this.#needRoom();
    const workerData = { path: this.#host.folder.path, job };
    const worker = new Worker(createRequire(import.meta.url).resolve('#workers/audit'), { workerData, stdout: true });
    const output = new PassThrough({ signal });
    this.#jobs.add(output);
    worker.on('error', (error: Error) => output.destroy(error));
    worker.stdout.on('end', () => output.end()).pipe(output, { end: false });
    return output.on('close', () => {
      this.#jobs.delete(output);
      // Terminating a thread inside a call to SQLite could end the whole process, so it is asked to leave.
      worker.postMessage('leave');
    });
  }
}
