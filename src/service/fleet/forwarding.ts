import { timingSafeEqual } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { Share } from '../../frontends/http/connections.ts';
import { Fault, faultOf, readBody, refuse, sendJson } from '../../frontends/http/exchange.ts';
import { mayStop } from '../../frontends/mcp/stop-call.ts';
import { inputOf, STOPPED } from '../../gate/rehearse.ts';
import { MAX_ENVELOPE_BYTES } from '../../signing/envelope.ts';
import type { FleetFolder } from './fleet-folder.ts';
import { HOLDER_PATIENCE, HOLDER_POLL, type Operations, STOP_PATIENCE } from './operations.ts';
import { exchange } from './peer-call.ts';
import type { Peer, Placement } from './placement.ts';

const HOPS = 'authguard-hops';
/** A robot may move while a request is on its way. Replicas that disagree must not pass one back and forth. */
const MAX_HOPS = 3;
const STRANGER_BYTES = 256 * 1024;
const PASSED = /^(?:authorization|content-type|accept|idempotency-key|last-event-id|mcp-.*)$/;

const NO_HOLDER = new Fault('unavailable', 'No replica holds this robot now. Nothing was decided. Try again.');
const CUT_OFF = new Fault(
  'unavailable',
  "The robot's replica went away, and may have decided the request. Send it again with its Idempotency-Key.",
);

export function bears({ headers: { authorization = '' } }: IncomingMessage, token: string): boolean {
  const [given, wanted] = [Buffer.from(authorization.replace(/^bearer +/i, '')), Buffer.from(token)];
  return given.length === wanted.length && timingSafeEqual(given, wanted);
}

export function carriesStop({ method }: IncomingMessage, target: string, body: string): boolean {
  const path = method === 'POST' && target.split('?')[0];
  return (
    path === '/stop' || (path === '/actions' && inputOf(body).type === 'stop') || (path === '/mcp' && mayStop(body))
  );
}

/** Passes a request to the replica that holds its robot, which checks the credential. It is never sent twice. */
export class Forwarder {
  readonly #fleet: FleetFolder;
  readonly #placement: Placement;
  readonly #operations: Operations;
  readonly #self: Peer;
  readonly #credentials = new Map<string, { token: string; connections: Share }[]>();

  constructor(fleet: FleetFolder, placement: Placement, operations: Operations, url: string) {
    this.#fleet = fleet;
    this.#placement = placement;
    this.#operations = operations;
    this.#self = { url, gone: new AbortController().signal };
    setMaxListeners(0, this.#self.gone);
  }

  /** `target` is the path and query below the robot's prefix. */
  forward(robot: string, target: string, request: IncomingMessage, response: ServerResponse): void {
    const credential = this.#credentialsOf(robot).find(({ token }) => bears(request, token));
    credential?.connections.take(request.socket);
    readBody(request, credential ? MAX_ENVELOPE_BYTES : STRANGER_BYTES, (body) => {
      if (typeof body !== 'string') return refuse(response, body);
      const stops = credential !== undefined && carriesStop(request, target, body);
      const passing = this.#pass(robot, request, response, body, stops).catch(faultOf);
      if (stops) void this.#stop(robot, target, passing, response);
      else void passing.then((answer) => relay(answer, response));
    });
  }

  /** The stop goes on to the holder as well, which must drop what it has decided and not yet sent. */
  async #stop(
    robot: string,
    target: string,
    passing: Promise<IncomingMessage | Fault>,
    response: ServerResponse,
  ): Promise<void> {
    const early = await Promise.race([passing, sleep(STOP_PATIENCE)]);
    const isAnswered = early !== undefined && !(early instanceof Fault) && (early.statusCode as number) < 500;
    if (isAnswered || !(await this.#operations.stopAround(robot)) || target.startsWith('/mcp')) {
      relay(await passing, response);
      return;
    }
    sendJson(response, STOPPED);
    void passing.then((answer) => answer instanceof Fault || answer.resume());
  }

  async #pass(
    robot: string,
    request: IncomingMessage,
    response: ServerResponse,
    body: string,
    stops: boolean,
  ): Promise<IncomingMessage | Fault> {
    const hops = Number(request.headers[HOPS] ?? 0);
    const headers = Object.fromEntries(Object.entries(request.headers).filter(([name]) => PASSED.test(name)));
    const options = { method: request.method, path: request.url, headers: { ...headers, [HOPS]: hops + 1 } };
    const deadline = performance.now() + HOLDER_PATIENCE;
    // Whoever sent it here may know better than this replica does.
    if (hops > 0) await sleep(STOP_PATIENCE);
    // A request that was answered or given up must not reach a later holder. A stop outlives a caller who hangs up.
    const isAbandoned = (): boolean => !stops && response.destroyed && !response.writableFinished;
    while (hops < MAX_HOPS && performance.now() < deadline && !isAbandoned() && !response.writableEnded) {
      const peer = this.#operations.hostOf(robot) ? this.#self : this.#placement.holderOf(robot);
      try {
        if (peer) {
          const { answer, cut } = exchange(new URL(peer.url), { ...options, signal: peer.gone }, body);
          // The holder gives up a plan whose planner has left.
          const leave = (): unknown => isAbandoned() && cut();
          response.once('close', leave);
          return await answer.finally(() => response.off('close', leave));
        }
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ECONNREFUSED') return CUT_OFF;
      }
      await sleep(HOLDER_POLL);
    }
    return NO_HOLDER;
  }

  #credentialsOf(robot: string): { token: string; connections: Share }[] {
    return this.#credentials.getOrInsertComputed(robot, () =>
      (['planner', 'robot'] as const).map((role) => ({
        token: this.#fleet.gate(robot).bearerToken(role),
        connections: new Share(),
      })),
    );
  }
}

function relay(answer: IncomingMessage | Fault, response: ServerResponse): void {
  if (answer instanceof Fault) {
    refuse(response, answer);
    return;
  }
  const {
    connection: _connection,
    'keep-alive': _keepAlive,
    'transfer-encoding': _encoding,
    ...headers
  } = answer.headers;
  response.writeHead(answer.statusCode as number, headers);
  if (headers['content-length'] === undefined) response.flushHeaders();
  pipeline(answer, response, () => {});
}
