import type { Commit } from '../gate/store.ts';

export const parseValue = (json: string | undefined): unknown => (json === undefined ? undefined : JSON.parse(json));

export const encodeValues = (values: Commit['values']): [key: string, json: string][] =>
  values.map(([key, value]) => [key, JSON.stringify(value ?? null)]);
