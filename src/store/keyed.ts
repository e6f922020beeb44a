// A record that started something under an idempotency key is a decision that has a key and is no denial. It is
// found by its text, since a restart or a takeover has no time to parse each record.

const [KEY, DECISION, DENIAL] = ['"key":', '"kind":"decision"', '"decision":"deny"'];

export const startedByKey = (text: string): boolean =>
  text.includes(KEY) && text.includes(DECISION) && !text.includes(DENIAL);

/** In SQL. PostgreSQL keeps an index of the records that meet the first. */
export const HAS_KEY = `strpos(text, '${KEY}') > 0`;
export const STARTED_BY_KEY = `${HAS_KEY} AND strpos(text, '${DECISION}') > 0 AND strpos(text, '${DENIAL}') = 0`;
