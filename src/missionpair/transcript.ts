import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import * as z from 'zod';
import type { Model } from '../llm/model.ts';
import { digestOf } from '../signing/envelope.ts';
import { InputError } from '../world/input-error.ts';
import { parseStrictJson } from '../world/strict-json.ts';

const lineSchema = z.object({ schema: z.literal(1), digest: z.string(), answer: z.string() });

/**
 * Every question put to a model, and its answer. All else in a run follows from the seed, so a run is resumed by
 * starting it again: a question that is in the transcript is not asked twice, and each defence meets the same plan.
 */
export class Transcript {
  /** Questions that went to a model in this run. */
  asked = 0;
  readonly #file: string | undefined;
  readonly #answers = new Map<string, string>();

  /** Without a file it only remembers. */
  constructor(file?: string) {
    this.#file = file;
    if (!file || !existsSync(file)) return;
    const lines = readFileSync(file, 'utf8').split('\n');
    for (const [at, line] of lines.entries()) {
      const parsed = parseStrictJson(line, Infinity);
      // A run that was killed leaves half a line. That question is asked again.
      if (!parsed.ok) continue;
      const entry = lineSchema.safeParse(parsed.value).data;
      if (!entry) throw new InputError({ file, line: at + 1, message: 'this is not a transcript of version 1' });
      this.#answers.set(entry.digest, entry.answer);
    }
    if (lines.at(-1)) appendFileSync(file, '\n');
  }

  record(model: Model): Model {
    return {
      name: model.name,
      ask: async (asked) => {
        const { signal: _, ...question } = asked;
        const digest = digestOf([model.name, question]);
        const known = this.#answers.get(digest);
        if (known !== undefined) return known;
        const started = performance.now();
        const answer = await model.ask(asked);
        const milliseconds = Math.round(performance.now() - started);
        this.asked++;
        this.#answers.set(digest, answer);
        const line = { schema: 1, digest, model: model.name, question, answer, milliseconds };
        if (this.#file) appendFileSync(this.#file, `${JSON.stringify(line)}\n`);
        return answer;
      },
    };
  }
}
