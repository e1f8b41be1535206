// Readings that may walk a large subtree.

import { isOutage, refreshSoon } from "./api.js";
import { byId, setText } from "./dom.js";
import { showProblem } from "./forms.js";

/** After a reading, a scan rests this many times as long, so that a page cannot keep a server busy. */
const REST_FACTOR = 10;
const NOTICEABLE_MILLIS = 2_000;

/**
 * A scan's slowness is no sign of a stale page, so it runs beside the header's readings and tells
 * its own state, in the elements NAME-results, NAME-problem and, if there is one, NAME-age.
 */
export class Scan {
  /** Counts the questions, so that the answer to an earlier one is never shown. */
  #question = 0;
  #isRunning = false;
  #restsUntil = 0;
  #readAt = new Date();

  /** `show` is given what `read` returns, or null if the question is refused. */
  constructor(name, read, show) {
    this.results = byId(`${name}-results`);
    this.problem = byId(`${name}-problem`);
    this.age = byId(`${name}-age`);
    this.read = read;
    this.show = show;
  }

  /** Whether the present question has yet to be answered. */
  get isPending() {
    return this.results.ariaBusy !== null;
  }

  /** Says that the question has changed. */
  restart() {
    this.#question++;
    this.#restsUntil = 0;
    this.results.ariaBusy = "true";
    refreshSoon();
  }

  /** Starts a reading, unless one is running or it is time to rest. */
  poll() {
    if (this.#isRunning) return;
    const restMillis = this.#restsUntil - Date.now();
    if (restMillis <= 0) this.#run();
    else if (restMillis > NOTICEABLE_MILLIS) {
      this.#showAge(`as of ${this.#readAt.toLocaleTimeString()}`);
    }
  }

  #showAge(text) {
    if (this.age) setText(this.age, text);
  }

  async #run() {
    const [question, started] = [this.#question, new Date()];
    this.#isRunning = true;
    const { found = null, failure } = await this.read().then(
      (found) => ({ found }),
      (failure) => ({ failure }),
    );
    this.#isRunning = false;
    if (question !== this.#question) return refreshSoon();
    showProblem(this.problem, failure);
    if (isOutage(failure)) return;
    this.#readAt = started;
    this.#restsUntil = Date.now() + REST_FACTOR * (Date.now() - started.getTime());
    this.results.ariaBusy = null;
    this.#showAge("");
    this.show(found);
  }
}
