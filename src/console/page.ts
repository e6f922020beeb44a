import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Hono } from 'hono';
import { etag } from 'hono/etag';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import { ZodError } from 'zod';
import { KeyError } from '../signing/keys.ts';
import { InputError, messageOf } from '../world/input-error.ts';

const FILES = {
  '/': ['index.html', 'text/html; charset=utf-8'],
  '/assets/app.js': ['app.js', 'text/javascript; charset=utf-8'],
  '/assets/app.css': ['app.css', 'text/css; charset=utf-8'],
  '/assets/icon.svg': ['icon.svg', 'image/svg+xml'],
  '/assets/inter.woff2': ['inter.woff2', 'font/woff2'],
} as const;

const [SELF, NONE] = [["'self'"], ["'none'"]];
/** Trusted Types with no policy: even a bug in the page cannot turn a planner's text into markup. */
const HEADERS = secureHeaders({
  contentSecurityPolicy: {
    ...{ defaultSrc: NONE, baseUri: NONE, formAction: NONE, frameAncestors: NONE },
    ...{ scriptSrc: SELF, styleSrc: SELF, imgSrc: SELF, fontSrc: SELF, connectSrc: SELF },
    requireTrustedTypesFor: ["'script'"],
    trustedTypes: NONE,
  },
  xFrameOptions: 'DENY',
  // It would bind every service on the host, which is for whoever runs the host to choose.
  strictTransportSecurity: false,
});

/** In a fleet, each robot's console is under a path of its own. */
export const ROBOT_PATH = /^\/robots\/([^/]+)(?=\/)/;
const getPath = ({ url }: Request): string => new URL(url).pathname.replace(ROBOT_PATH, '');

/** Node's adapter passes a stand-in for a request, which the limit on a body without a length cannot copy. */
function standard(request: Request): Request {
  if (!request.headers.has('transfer-encoding')) return request;
  const { url, method, headers, body, signal } = request;
  return new Request(url, { method, headers, body, signal, duplex: 'half' });
}

interface Asset {
  readonly bytes: Buffer<ArrayBuffer>;
  readonly tag: string;
}

function readAsset(file: string): Asset {
  const bytes = readFileSync(createRequire(import.meta.url).resolve(`#page/${file}`));
  return { bytes, tag: `"${hash('sha256', bytes)}"` };
}

/** The page and its files, with `answer` under `/api`. The page uses relative addresses, so it may be mounted anywhere. */
export function pageWith(answer: (request: Request) => Response | Promise<Response>): Hono {
  const app = new Hono({ getPath }).use(HEADERS);
  for (const [path, [file, type]] of Object.entries(FILES)) {
    // Anyone may ask for these, on the gate's own thread, so each is read and hashed once.
    let asset: Asset | undefined;
    app.get(path, etag(), (c) => {
      asset ??= readAsset(file);
      return c.body(asset.bytes, 200, { 'content-type': type, 'cache-control': 'no-cache', etag: asset.tag });
    });
  }
  return app.all('/api/*', async (c) => {
    c.res = await answer(standard(c.req.raw));
    c.header('cache-control', 'no-store');
  });
}

/** Routes under `/api`, whose every failure is answered with `{message}`. */
export function emptyApi(): Hono {
  return new Hono({ getPath })
    .basePath('/api')
    .notFound((c) => c.json({ message: 'There is no such route.' }, 404))
    .onError((error, c) => {
      if (error instanceof HTTPException) return c.json({ message: error.message }, error.status);
      if (error instanceof ZodError) return c.json({ message: `That is malformed: ${error.issues[0]?.message}.` }, 400);
      if (error instanceof KeyError) return c.json({ message: `That passkey cannot be used: ${error.message}.` }, 400);
      return c.json({ message: messageOf(error) }, error instanceof InputError ? 400 : 500);
    });
}
