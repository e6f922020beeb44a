import { parentPort } from 'node:worker_threads';
import { InputError, messageOf } from '../world/input-error.ts';
import type { Answer, Question } from './plan-reader.ts';
import { readAnyPlan } from './read-plan.ts';

async function answer({ id, text, actions, source }: Question): Promise<Answer> {
  try {
    return { id, lines: (await readAnyPlan(text, { actions }, source)).lines };
  } catch (error) {
    return error instanceof InputError ? { id, problems: error.problems } : { id, failure: messageOf(error) };
  }
}

parentPort?.on('message', async (question: Question) => parentPort?.postMessage(await answer(question)));
