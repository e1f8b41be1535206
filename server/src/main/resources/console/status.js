// Runs the page's readings, and says in the header whether they are up to date.

import { byId, setText } from "./dom.js";
import { clearOutages } from "./forms.js";

/** A server that is frozen closes no connection, so only the time tells of it. */
const OVERDUE_MILLIS = 3_000;

/** The readings on which the page depends just now. */
let counted = [];

export class Reading {
  failure = null;
  #isRunning = false;
  #isDue = false;

  constructor(read, onOverdue = () => {}) {
    this.read = read;
    this.onOverdue = onOverdue;
  }

  /** Reads, and once more if it is called meanwhile. */
  async run() {
    this.#isDue = true;
    if (this.#isRunning) return;
    this.#isRunning = true;
    while (this.#isDue) {
      this.#isDue = false;
      await this.#readOnce();
    }
    this.#isRunning = false;
  }

  async #readOnce() {
    const overdue = setTimeout(() => {
      this.#report(this.failure ?? new Error("the server has not answered for some seconds"));
      this.onOverdue();
    }, OVERDUE_MILLIS);
    try {
      await this.read();
      this.#report(null);
    } catch (failure) {
      this.#report(failure);
    } finally {
      clearTimeout(overdue);
    }
  }

  #report(failure) {
    this.failure = failure;
    showStatus();
  }
}

/** Runs readings, each at its own pace: one that waits for a leader must not hold up the others. */
export function readAll(readings) {
  counted = readings;
  for (const reading of readings) reading.run();
}

function showStatus() {
  const failure = counted.find((reading) => reading.failure)?.failure;
  if (!failure && byId("status").className !== "live") clearOutages();
  byId("status").className = failure ? "" : "live";
  setText(byId("status"), failure ? "stale" : "live");
  setText(byId("trouble"), failure ? `What is shown may be out of date: ${failure.message}` : "");
}
