import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Share } from './connections.ts';
import { Fault, faultOf, readBody, refuse, sendJson, TOO_FAST } from './exchange.ts';
import { type Call, ROLES, type RobotParts, type Role, type Route } from './route.ts';
import { ROUTES } from './routes.ts';

interface Credential {
  readonly role: Role;
  readonly token: Buffer;
  readonly connections: Share;
}

const NO_CREDENTIAL = new Fault(
  'unauthorized',
  'Send the header "Authorization: Bearer TOKEN", with a token of this gate.',
);
export const NO_ROUTE = new Fault('not_found', 'There is no such route. /openapi.json lists them.');
const BEARER = /^bearer /i;
const NUMBERED = /^(.*\/)(\d{1,15})$/;

const BY_PATH = Map.groupBy(ROUTES, ({ path }) => path);

/** One robot's routes, behind its own credentials. It holds no socket and no timer, so a fleet may have thousands. */
export class RobotApi {
  readonly #parts: RobotParts;
  readonly #credentials: readonly Credential[];

  constructor(parts: RobotParts, tokens: Readonly<Record<Role, string>>) {
    this.#parts = parts;
    this.#credentials = ROLES.map((role) => ({ role, token: Buffer.from(tokens[role]), connections: new Share() }));
  }

  /** `target` is the path and query below the robot's prefix, such as `/actions?wait=5`. */
  handle(request: IncomingMessage, response: ServerResponse, target: string): void {
    const mark = target.indexOf('?');
    const path = mark < 0 ? target : target.slice(0, mark);
    const numbered = BY_PATH.has(path) ? null : NUMBERED.exec(path);
    const credential = this.#credentialOf(request.headers.authorization ?? '');
    credential?.connections.take(request.socket);
    const routes = BY_PATH.get(numbered ? `${numbered[1]}{id}` : path);
    const route = routes ? this.#admit(routes, request, response, credential?.role) : NO_ROUTE;
    if (route instanceof Fault) {
      this.#refuse(response, route);
      return;
    }
    const search = mark < 0 ? '' : target.slice(mark + 1);
    const proceed = (body: string | Fault): void => {
      if (typeof body !== 'string') this.#refuse(response, body);
      else this.#answer(route, { api: this.#parts, request, response, body, search, id: Number(numbered?.[2] ?? 0) });
    };
    if (route.maxBytes === undefined) proceed('');
    else readBody(request, credential ? route.maxBytes : (route.strangerBytes ?? route.maxBytes), proceed);
  }

  #admit(routes: readonly Route[], { method }: IncomingMessage, response: ServerResponse, role?: Role): Route | Fault {
    const route = routes.find((other) => other.method === method);
    if (!route) {
      const methods = routes.map((other) => other.method).join(', ');
      response.setHeader('allow', methods);
      return new Fault('method_not_allowed', `This route takes ${methods}.`);
    }
    if (route.roles.length === 0) return route;
    if (!role) return NO_CREDENTIAL;
    if (!route.roles.includes(role)) return new Fault('forbidden', `This route needs the ${route.roles[0]}'s token.`);
    return role === 'planner' && !route.mayStop && !this.#parts.desk.rate.take() ? TOO_FAST : route;
  }

  #credentialOf(header: string): Credential | undefined {
    if (!BEARER.test(header)) return undefined;
    const given = Buffer.from(header.slice('bearer'.length).trimStart());
    return this.#credentials.find(({ token }) => token.length === given.length && timingSafeEqual(token, given));
  }

  #answer(route: Route, call: Call): void {
    const give = (value: unknown): void => {
      if (value instanceof Fault) this.#refuse(call.response, value);
      else if (value !== undefined) sendJson(call.response, value);
    };
    const fail = (error: unknown): void => give(faultOf(error));
    try {
      const result = route.handle(call);
      if (result instanceof Promise) result.then(give, fail);
      else give(result);
    } catch (error) {
      fail(error);
    }
  }

  #refuse(response: ServerResponse, fault: Fault): void {
    this.#parts.metrics.refused(fault.error);
    refuse(response, fault);
  }
}
