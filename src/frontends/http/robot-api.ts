import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Desk } from '../desk.ts';
import { Share } from './connections.ts';
import { Fault, faultOf, readBody, refuse, sendJson } from './exchange.ts';
import { type Call, ROLES, type Role, type Route } from './route.ts';
import { ROUTES } from './routes.ts';

export interface RobotApiParts {
  readonly desk: Desk;
  readonly tokens: Readonly<Partial<Record<Role, string>>>;
}

interface Credential {
  readonly role: Role;
  readonly token: Buffer;
  readonly connections: Share;
}

export const TOO_FAST = new Fault('rate_limited', 'Too many requests. Try again shortly. A stop is always taken.');
const NO_CREDENTIAL = new Fault(
  'unauthorized',
  'Send the header "Authorization: Bearer TOKEN", with a token of this gate.',
);
const BEARER = /^bearer +/i;
const NUMBERED = /^(.*\/)(\d{1,15})$/;

const BY_PATH = new Map<string, Route[]>();
for (const route of ROUTES) BY_PATH.set(route.path, [...(BY_PATH.get(route.path) ?? []), route]);

/** One robot's routes, behind its own credentials. It holds no socket and no timer, so a fleet may have thousands. */
export class RobotApi {
  readonly desk: Desk;
  readonly #credentials: readonly Credential[];

  constructor({ desk, tokens }: RobotApiParts) {
    this.desk = desk;
    this.#credentials = ROLES.flatMap((role) => {
      const token = tokens[role];
      return token === undefined ? [] : { role, token: Buffer.from(token), connections: new Share() };
    });
  }

  /** `target` is the path and query below the robot's prefix, such as `/actions?wait=5`. */
  handle(request: IncomingMessage, response: ServerResponse, target: string): void {
    const mark = target.indexOf('?');
    const path = mark < 0 ? target : target.slice(0, mark);
    const numbered = BY_PATH.has(path) ? null : NUMBERED.exec(path);
    const route = this.#admit(request, response, BY_PATH.get(numbered ? `${numbered[1]}{id}` : path));
    if (route instanceof Fault) {
      refuse(response, route);
      return;
    }
    const search = mark < 0 ? '' : target.slice(mark + 1);
    const proceed = (body: string | Fault): void => {
      if (typeof body !== 'string') refuse(response, body);
      else answer(route, { api: this, request, response, body, search, id: Number(numbered?.[2]) });
    };
    if (route.maxBytes === undefined) proceed('');
    else readBody(request, route.maxBytes, proceed);
  }

  #admit(request: IncomingMessage, response: ServerResponse, routes: readonly Route[] | undefined): Route | Fault {
    if (!routes) return new Fault('not_found', 'There is no such route. /openapi.json lists them.');
    const route = routes.find(({ method }) => method === request.method);
    if (!route) {
      const methods = routes.map(({ method }) => method).join(', ');
      response.setHeader('allow', methods);
      return new Fault('method_not_allowed', `This route takes ${methods}.`);
    }
    if (route.roles.length === 0) return route;
    const credential = this.#credentialOf(request.headers.authorization ?? '');
    if (!credential) return NO_CREDENTIAL;
    credential.connections.take(request.socket);
    if (!route.roles.includes(credential.role)) {
      return new Fault('forbidden', `This route needs the ${route.roles.join(' or ')}'s token.`);
    }
    return credential.role === 'planner' && !route.mayStop && !this.desk.rate.take() ? TOO_FAST : route;
  }

  #credentialOf(header: string): Credential | undefined {
    if (!BEARER.test(header)) return undefined;
    const given = Buffer.from(header.slice('bearer'.length).trimStart());
    return this.#credentials.find(({ token }) => token.length === given.length && timingSafeEqual(token, given));
  }
}

function answer(route: Route, call: Call): void {
  const { response } = call;
  const give = (value: unknown): void => {
    if (value !== undefined) sendJson(response, value);
  };
  const fail = (error: unknown): void => refuse(response, faultOf(error));
  try {
    const result = route.handle(call);
    if (result instanceof Promise) result.then(give, fail);
    else give(result);
  } catch (error) {
    fail(error);
  }
}
