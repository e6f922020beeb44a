export interface Signal<Value> {
  readonly given: Promise<Value>;
  give(value: Value): void;
}

/** A promise that is resolved from outside. Node 20 has no `Promise.withResolvers`. */
export function signal<Value>(): Signal<Value> {
  let give: Signal<Value>['give'] = () => {};
  const given = new Promise<Value>((resolve) => {
    give = resolve;
  });
  return { given, give };
}

/** Waits for the promise, but no longer than this. Nothing if the time ran out. */
export function within<Value>(milliseconds: number, promise: Promise<Value>): Promise<Value | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds, undefined);
    void promise.then(resolve).finally(() => clearTimeout(timer));
  });
}
