import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { InputError, messageOf, type Problem } from '../world/input-error.ts';
import type { Site } from '../world/site.ts';
import type { Plan, PlanSource } from './read-plan.ts';

export interface Question extends Pick<Site, 'actions'> {
  readonly id: number;
  readonly text: string;
  readonly source: PlanSource;
}

export interface Answer {
  readonly id: number;
  readonly lines?: Plan['lines'];
  readonly problems?: readonly Problem[];
  readonly failure?: string;
}

const waiting = new Map<number, (answer: Answer) => void>();
let worker: Worker | undefined;
let asked = 0;

function startWorker(): Worker {
  const started = new Worker(createRequire(import.meta.url).resolve('#workers/plan-reader'));
  started.on('message', (answer: Answer) => waiting.get(answer.id)?.(answer));
  started.on('error', (error) => {
    worker = undefined;
    for (const [id, settle] of waiting) settle({ id, failure: messageOf(error) });
  });
  started.unref();
  return started;
}

/** Reads a plan in a thread that all gates share. Parsing a hostile one takes long enough to hold up a stop. */
export function readPlanAside(text: string, { actions }: Site, source: PlanSource): Promise<Plan['lines']> {
  worker ??= startWorker();
  const id = ++asked;
  worker.postMessage({ id, text, actions, source } satisfies Question);
  return new Promise((resolve, reject) => {
    waiting.set(id, ({ lines, problems, failure }) => {
      waiting.delete(id);
      if (lines) resolve(lines);
      else reject(problems ? new InputError(problems) : new Error(failure));
    });
  });
}
