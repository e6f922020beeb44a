import * as z from 'zod';
import { json, ROLES, type Route } from './route.ts';
import { fault } from './schemas.ts';

type Schemas = Record<string, unknown>;

/** Named schemas move to `components`, and references follow them. */
function schemaOf(type: z.ZodType, components: Schemas): object {
  // Inside a list, a named schema becomes a reference even at the top.
  const text = JSON.stringify(z.toJSONSchema(z.array(type), { io: 'input' }));
  const { items, $defs } = JSON.parse(text.replaceAll('"#/$defs/', '"#/components/schemas/'));
  Object.assign(components, $defs);
  return items ?? {};
}

function operationOf({ path, roles }: Route, docs: NonNullable<Route['docs']>, components: Schemas): object {
  const content = (forms: Readonly<Record<string, z.ZodType>>): object =>
    Object.fromEntries(Object.entries(forms).map(([media, type]) => [media, { schema: schemaOf(type, components) }]));
  const key = { name: 'Idempotency-Key', in: 'header', schema: { type: 'string', minLength: 1, maxLength: 255 } };
  return {
    operationId: docs.name,
    summary: docs.summary,
    security: roles.map((role) => ({ [role]: [] })),
    parameters: [
      ...(path.includes('{id}')
        ? [{ name: 'id', in: 'path', required: true, schema: { type: 'integer', minimum: 1 } }]
        : []),
      ...Object.entries(docs.query?.shape ?? {}).map(([name, type]) => ({
        name,
        in: 'query',
        schema: schemaOf(type, components),
      })),
      ...(docs.isKeyed ? [key] : []),
    ],
    requestBody: docs.takes && { required: true, content: content(docs.takes) },
    responses: {
      200: { description: 'The answer', content: content(docs.gives) },
      default: { description: 'The request was turned away', content: content(json(fault)) },
    },
  };
}

/** OpenAPI 3.1, from the table that serves the requests. */
export function openApiOf(routes: readonly Route[]): object {
  const schemas: Schemas = {};
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes) {
    const path = `/v1${route.path}`;
    if (route.docs)
      paths[path] = { ...paths[path], [route.method.toLowerCase()]: operationOf(route, route.docs, schemas) };
  }
  const bearer = (role: string): object => ({
    type: 'http',
    scheme: 'bearer',
    description: `${role}.token in the gate folder`,
  });
  return {
    openapi: '3.1.0',
    info: { title: 'AuthGuard-R', version: '1' },
    paths,
    components: { schemas, securitySchemes: Object.fromEntries(ROLES.map((role) => [role, bearer(role)])) },
  };
}
