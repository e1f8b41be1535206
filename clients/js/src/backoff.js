// The pause after a failure, by the rules of loam's --backoff.

import { invalid } from "./errors.js";
import { millis } from "./keys.js";

/** @import { Duration } from "./keys.js" */

/**
 * The first pause and the longest. A lone duration doubles up to 60 times its length.
 * @typedef {Duration | readonly [Duration, Duration]} Backoff
 */

export class Pauses {
  #first;
  #longest;

  /** @param {Backoff} [backoff] */
  constructor(backoff = "1s") {
    const [first, longest] =
      typeof backoff === "object" ? backoff : [backoff, 60 * millis(backoff)];
    this.#first = Math.round(millis(first));
    this.#longest = Math.round(millis(longest));
    if (!(this.#first <= this.#longest && this.#longest < Infinity)) {
      throw invalid('a backoff goes from a shorter pause to a longer, as in ["1s", "1m"]');
    }
  }

  /** @param {number} failures */
  after(failures) {
    const doubled = this.#first * 2 ** Math.min(failures - 1, 64);
    return Math.min(doubled, this.#longest) * (0.8 + 0.4 * Math.random());
  }

  toString() {
    return [this.#first, this.#longest].map((pause) => (pause ? `${pause}ms` : "0")).join("..");
  }
}
