/** Answers that leave in one turn of the event loop. */
export const ANSWERS_A_TURN = 16;

/**
 * Each answer brings its connection's next request, and Node reads all that have come before it looks at a new
 * connection, which may carry a stop. Letting a few answers out at a time keeps each turn short, and loses no time.
 */
export class Turnstile {
  readonly #waiting: (() => void)[] = [];
  #passed = 0;

  pass(answer: () => void): void {
    if (this.#passed === 0) setImmediate(this.#turn);
    if (this.#passed++ < ANSWERS_A_TURN) answer();
    else this.#waiting.push(answer);
  }

  readonly #turn = (): void => {
    const answers = this.#waiting.splice(0, ANSWERS_A_TURN);
    // These use up the next turn's share, so that nothing overtakes what still waits.
    this.#passed = answers.length;
    if (answers.length > 0) setImmediate(this.#turn);
    for (const answer of answers) answer();
  };
}
