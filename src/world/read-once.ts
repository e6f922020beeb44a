/** For zod, which otherwise compiles a parser for each object schema. That pays for a stream of messages, not for a file. */
export const READ_ONCE = { jitless: true } as const;
