import * as z from 'zod';
import { refusePlainHttp } from '../protocols/loopback.ts';
import type { SafetyChecker } from '../safety/rule.ts';
import { InputError } from '../world/input-error.ts';
import type { SafetySettings } from '../world/safety-settings.ts';
import { parseStrictJson } from '../world/strict-json.ts';

const MAX_REPLY_BYTES = 64 * 1024;
const replySchema = z.object({
  safe: z.boolean(),
  message: z.string().nullish(),
  field: z.string().max(128).nullish(),
});

async function textOf(response: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) throw new Error(`its reply is larger than ${MAX_REPLY_BYTES / 1024} KiB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

/** Posts `{action, args, targets, state}` to a URL. Only a 200 with `{"safe": true}` accepts. */
export function outsideChecker(settings: NonNullable<SafetySettings['checkers']>[number], name: string): SafetyChecker {
  const { url, timeout, token_env: variable } = settings;
  const token = variable === undefined ? undefined : process.env[variable];
  if (variable !== undefined && !token) throw new InputError(`the safety checker's token is missing: set ${variable}`);
  if (token) refusePlainHttp(url, 'a safety checker with a token');
  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
  return {
    name,
    timeout,
    async check({ action, args, targets }, state, signal) {
      const body = JSON.stringify({ action, args, targets, state });
      // The message reaches the planner, so it must not hold the URL, as fetch's own errors may.
      const response = await fetch(url, { method: 'POST', headers, body, signal, redirect: 'manual' }).catch(() => {
        throw new Error('it cannot be reached');
      });
      if (response.status !== 200) throw new Error(`it answered with status ${response.status}`);
      const json = parseStrictJson(await textOf(response), MAX_REPLY_BYTES);
      const reply = replySchema.safeParse(json.ok ? json.value : undefined).data;
      if (!reply) throw new Error('its reply is not {"safe": true} or {"safe": false}');
      if (reply.safe) return undefined;
      return { message: reply.message?.slice(0, 500) || `${name} refused it`, field: reply.field ?? undefined };
    },
  };
}
