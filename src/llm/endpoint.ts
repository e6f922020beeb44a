import { InputError } from '../world/input-error.ts';

export const MODEL_APIS = ['openai', 'anthropic'] as const;
export type ModelApi = (typeof MODEL_APIS)[number];

/** Where a model is. Only `key` is secret. */
export interface Endpoint {
  readonly api: ModelApi;
  /** The part before `/chat/completions` or `/messages`. */
  readonly url: string;
  readonly model: string;
  readonly key?: string;
  /** Milliseconds for each try. */
  readonly timeout: number;
  readonly retries: number;
}

/** As a person wrote them. */
export interface EndpointSettings {
  readonly model?: string;
  readonly url?: string;
  readonly api?: string;
  readonly timeout?: string;
}

const ANTHROPIC = 'https://api.anthropic.com/v1';
const DEFAULT_SECONDS = 120;
const MAX_SECONDS = 86_400;
const RETRIES = 4;
/** A vendor's own variable is sent to that vendor alone, never to another address that the user names. */
const VENDOR_KEYS = new Map([
  ['https://api.anthropic.com', 'ANTHROPIC_API_KEY'],
  ['https://api.openai.com', 'OPENAI_API_KEY'],
]);

export const variableOf = (flag: string): string => `AUTHGUARD_${flag.toUpperCase().replaceAll('-', '_')}`;

/** `flag` is the option that names the model. The other options and the variables are named after it. */
export function endpointOf(settings: EndpointSettings, flag = 'model', env = process.env): Endpoint {
  const { model, timeout = String(DEFAULT_SECONDS) } = settings;
  if (!model) throw new InputError(`name a model with --${flag} or ${variableOf(flag)}`);
  const named = settings.api?.toLowerCase() ?? (settings.url?.startsWith(ANTHROPIC) ? 'anthropic' : 'openai');
  const api = MODEL_APIS.find((known) => known === named);
  if (!api) throw new InputError(`--${flag}-api is ${MODEL_APIS.join(' or ')}`);
  const url = urlOf(settings.url ?? (api === 'anthropic' ? ANTHROPIC : undefined), flag);
  const seconds = Number(timeout.replace(/s$/, ''));
  if (!(seconds > 0 && seconds <= MAX_SECONDS)) {
    throw new InputError(`--${flag}-timeout is a number of seconds, at most ${MAX_SECONDS}`);
  }
  const vendor = VENDOR_KEYS.get(url.origin);
  const key = (env[variableOf(`${flag}-key`)] || (vendor && env[vendor]))?.trim() || undefined;
  if (vendor && !key) throw new InputError(`set ${vendor} or ${variableOf(`${flag}-key`)}`);
  if (key && !/^[!-~]+$/.test(key)) throw new InputError('the API key holds a space, or a character that is not ASCII');
  const path = url.pathname.replace(/(\/chat\/completions|\/messages)?\/*$/, '') || '/v1';
  return { api, url: url.origin + path, model, key, timeout: Math.ceil(seconds * 1000), retries: RETRIES };
}

function urlOf(text: string | undefined, flag: string): URL {
  const example = 'such as http://127.0.0.1:8080/v1';
  if (!text)
    throw new InputError(`give the model's address with --${flag}-url, ${example}, or --${flag}-api anthropic`);
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new InputError(`--${flag}-url is an http(s) address, ${example}`);
  // Addresses are shown and stored.
  if (url.username || url.password || url.search) {
    throw new InputError(`--${flag}-url takes no password or query: put a key in ${variableOf(`${flag}-key`)}`);
  }
  return url;
}
