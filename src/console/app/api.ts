const SESSION = 'authguard.session';
const PATIENCE = 30_000;

/** The gate answered, and said no. */
export class Refused extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const hasSession = (): boolean => localStorage.getItem(SESSION) !== null;

export interface CallOptions {
  readonly method?: string;
  /** Milliseconds. */
  readonly patience?: number;
  readonly signal?: AbortSignal;
}

/** A GET without a body, a POST with one. A string is sent as it is. */
export async function call<Answer>(path: string, body?: unknown, options: CallOptions = {}): Promise<Answer> {
  const { method = body === undefined ? 'GET' : 'POST', patience = PATIENCE, signal } = options;
  const response = await fetch(`api/${path}`, {
    method,
    headers: { authorization: `Bearer ${localStorage.getItem(SESSION)}` },
    body: typeof body === 'string' ? body : JSON.stringify(body),
    signal: signal ?? AbortSignal.timeout(patience),
  }).catch(() => {
    throw new Error('The gate did not answer.');
  });
  // A proxy's own error page is not JSON.
  const answer = await response.json().catch(() => {
    throw new Error(`The gate did not answer (HTTP ${response.status}).`);
  });
  if (!response.ok) throw new Refused(response.status, answer.message);
  return answer;
}

export async function openSession(path: string, body: object): Promise<void> {
  localStorage.setItem(SESSION, (await call<{ session: string }>(path, body)).session);
}

export async function closeSession(): Promise<void> {
  await call('sessions', undefined, { method: 'DELETE', patience: 2000 }).catch(() => {});
  localStorage.removeItem(SESSION);
}

/** Resolves to the gate's words if it accepted, and throws them if it did not. */
export async function submit(path: 'statements' | 'halt', text: string, patience?: number): Promise<string> {
  const { accepted, message } = await call<{ accepted: boolean; message: string }>(path, text, { patience });
  if (!accepted) throw new Refused(403, message);
  return message;
}
