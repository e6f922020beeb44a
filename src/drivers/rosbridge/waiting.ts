/** Waits for the promise, but no longer than this. Nothing if the time ran out. */
export function within<Value>(milliseconds: number, promise: Promise<Value>): Promise<Value | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds, undefined);
    void promise.then(resolve).finally(() => clearTimeout(timer));
  });
}
