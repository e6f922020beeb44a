import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { APICallError, generateText, jsonSchema, type LanguageModel, NoObjectGeneratedError, Output } from 'ai';
import { messageOf } from '../world/input-error.ts';
import type { Endpoint } from './endpoint.ts';

export interface Message {
  readonly role: 'user' | 'assistant';
  readonly content: string;
}

export interface Question {
  readonly system: string;
  readonly messages: readonly Message[];
  /** A JSON Schema of an object, which the endpoint is asked to keep to. Not all do, so check the answer. */
  readonly schema?: object;
  readonly seed?: number;
  readonly temperature?: number;
  readonly maxTokens?: number;
  readonly signal?: AbortSignal;
}

export interface Model {
  readonly name: string;
  /** The text of the answer, which is untrusted. Rejects with a `ModelError` once the retries are used. */
  ask(question: Question): Promise<string>;
}

/** The endpoint gave no answer. The message never holds the key. */
class ModelError extends Error {
  override readonly name = 'ModelError';
}

const DEFAULT_MAX_TOKENS = 2048;

export function openModel(endpoint: Endpoint): Model {
  const { key, url, retries } = endpoint;
  const model = languageModelOf(endpoint);
  // Endpoints quote a key that they refuse. A placeholder of a few letters is no secret, and would match ordinary words.
  const redacted = (text: string): string => (key && key.length >= 8 ? text.replaceAll(key, '[key]') : text);
  // The library would print these among a command's output.
  globalThis.AI_SDK_LOG_WARNINGS = false;
  return {
    name: endpoint.model,
    async ask({ system, messages, schema, seed, temperature, maxTokens = DEFAULT_MAX_TOKENS, signal }) {
      try {
        const { text } = await generateText({
          ...{ model, instructions: system, messages: [...messages], seed, temperature },
          output: schema && Output.object({ schema: jsonSchema(schema) }),
          maxOutputTokens: maxTokens,
          maxRetries: retries,
          abortSignal: signal,
          // Otherwise the prompt goes to any telemetry that other code in the process has registered.
          telemetry: { isEnabled: false },
        });
        return redacted(text);
      } catch (error) {
        if (NoObjectGeneratedError.isInstance(error)) return redacted(error.text ?? '');
        signal?.throwIfAborted();
        const status = APICallError.isInstance(error) && error.statusCode ? `HTTP ${error.statusCode}: ` : '';
        throw new ModelError(
          `the model at ${url} gave no answer: ${status}${redacted(messageOf(error)).slice(0, 500)}`,
        );
      }
    },
  };
}

function languageModelOf({ api, url: baseURL, model, key, timeout }: Endpoint): LanguageModel {
  const shared = { baseURL, fetch: fetchWithin(timeout) };
  // Given no key at all, the library would send ANTHROPIC_API_KEY to whatever address this is.
  if (api === 'anthropic') return createAnthropic({ ...shared, apiKey: key ?? 'none' })(model);
  const provider = createOpenAICompatible({
    ...shared,
    name: 'endpoint',
    apiKey: key,
    supportsStructuredOutputs: true,
    // OpenAI's strict mode refuses schemas with optional properties. Local servers constrain the output without it.
    transformRequestBody: (body) => {
      if (body.response_format?.json_schema) body.response_format.json_schema.strict = false;
      return body;
    },
  });
  return provider(model);
}

/** The library's own timeout covers all tries together, and ends them. This one covers a try, and starts the next. */
function fetchWithin(timeout: number): typeof fetch {
  return async (url, request) => {
    const late = AbortSignal.timeout(timeout);
    const signal = request?.signal ? AbortSignal.any([request.signal, late]) : late;
    try {
      // A redirect would carry the prompt and the key to an address that the user did not name.
      const response = await fetch(url, { ...request, signal, redirect: 'manual' });
      return new Response(await response.arrayBuffer(), response);
    } catch (error) {
      if (!late.aborted) throw error;
      const message = `nothing came within ${timeout / 1000} s`;
      throw new APICallError({ message, url: String(url), requestBodyValues: {}, isRetryable: true });
    }
  };
}
