// The turn of an update that keeps losing to its rivals.

import { durationText } from "./keys.js";
import { randomId, sleep } from "./timing.js";

/** @import { Transport } from "./transport.js" */

const CONFLICTS_BEFORE_QUEUEING = 2;
const MAX_PAUSE_MILLIS = 50;
const MIN_LEASE_MILLIS = 2_000;
const MAX_LEASE_MILLIS = 60_000;

/** One call of update among its rivals. After a few conflicts it queues for its keys. */
export class Reservation {
  id = randomId();
  #transport;
  /** @type {Map<string, string[]>} */
  #keys = new Map();
  #isHeld = false;
  #conflictCount = 0;
  #runStarted = performance.now();

  /** @param {Transport} transport */
  constructor(transport) {
    this.#transport = transport;
  }

  /**
   * Notes that a run which needed these keys has lost, and waits until the next may start.
   * @param {Map<string, string[]>} keys
   */
  async awaitNextRun(keys) {
    for (const [id, key] of keys) this.#keys.set(id, key);
    if (++this.#conflictCount >= CONFLICTS_BEFORE_QUEUEING) {
      const runMillis = performance.now() - this.#runStarted;
      // A caller that plain writes have defeated in its turn goes to the back. Otherwise the rival
      // that is winning goes on for a while, since each turn costs extra commits.
      await (this.#isHeld ? this.close() : sleep(Math.random() * MAX_PAUSE_MILLIS));
      await this.#queue(runMillis);
    }
    this.#runStarted = performance.now();
  }

  /** The commit has ended the reservation. */
  markUsed() {
    this.#isHeld = false;
  }

  /** Gives up a place that no commit has used. If that fails, the place lapses by itself. */
  async close() {
    if (!this.#isHeld) return;
    this.#isHeld = false;
    const target = `/v1/reservations?id=${this.id}`;
    await this.#transport.call("DELETE", target, "repeatable").catch(() => {});
  }

  /** @param {number} runMillis */
  async #queue(runMillis) {
    // Half of a lease is left when the turn comes, which is time for two runs like the last.
    const lease = Math.min(Math.max(MIN_LEASE_MILLIS, 4 * runMillis), MAX_LEASE_MILLIS);
    const body = { id: this.id, keys: [...this.#keys.values()], lease: durationText(lease) };
    const started = performance.now();
    this.#isHeld = true;
    for (;;) {
      const { ahead } = await this.#transport.call("POST", "/v1/reservations", "repeatable", body);
      if (!ahead) return;
      // A rival's run is taken to be like this caller's, so only the next in line asks often.
      const pause = ((2 * ahead - 1) * runMillis) / 4 + (performance.now() - started) / 64;
      await sleep(Math.min(pause, MAX_PAUSE_MILLIS));
    }
  }
}
