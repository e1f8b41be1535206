// One caller's try at a step: waiting for its turn, keeping its lease, and recording how it ended.

import { hasKind, LoamError } from "./errors.js";
import { Frozen } from "./json.js";
import { belowRoot, durationText, millis, target } from "./keys.js";
import { elapses, randomId, sleep } from "./timing.js";

/** @import { Duration, Key } from "./keys.js" */
/** @import { Transport } from "./transport.js" */

/**
 * The right to run one step, until its holder stops renewing it.
 * @typedef {object} Lease
 * @property {string[]} key
 * @property {number} fence rises with each holder. Pass it to whatever can refuse a stale one.
 * @property {string} runId the same until the step succeeds, to serve as an idempotency key
 * @property {number} attempt
 * @property {AbortSignal} signal aborts when the lease is lost. Pass it on to the work.
 * @property {() => void} check throws lock_lost unless nobody else can have the key yet
 */

/**
 * @typedef {object} StepOptions
 * @property {Duration} [wait] how long to wait for another holder before the error busy
 * @property {Duration} [lease] how long a holder that has died keeps the key; 15 seconds by default
 * @property {AbortSignal} [signal] ends the waiting
 */

/** A server that has frozen is noticed only after this, and proxies end longer requests. */
const LONGEST_ROUND_MILLIS = 10_000;
/** The server's own limit on waiting for items that pause. */
const PAUSE_ROUND_MILLIS = 25_000;
const SHORTEST_ROUND_MILLIS = 20;
const RELEASE_PAUSES_MILLIS = [20, 200, 1000];
/** The part of a lease for which the holder may count on it, since clocks differ in pace. */
const TRUSTED_PART = 0.8;

/** One caller's try at a key. */
export class Step {
  /** @type {any} */
  grant;
  #transport;
  #key;
  #fields;
  #signal;
  #id = randomId();
  #confirmedAt = 0;
  #lost = new AbortController();

  /**
   * @param {Transport} transport
   * @param {Key} key
   * @param {Record<string, unknown>} fields the verb and its terms
   * @param {StepOptions} options
   */
  constructor(transport, key, fields, { lease, signal }) {
    this.#transport = transport;
    this.#key = belowRoot(key);
    this.#fields = { ...fields, holder: holder(), lease: durationText(lease) };
    this.#signal = signal;
  }

  /**
   * Returns whether the work is due, once nobody else is in the way.
   * @param {Duration} [wait]
   */
  async awaitTurn(wait = Infinity) {
    const deadline = performance.now() + millis(wait);
    try {
      // Most callers need not wait, and so need no connection of their own.
      await this.#ask(0, { wait: millis(wait) > 0 });
      while (this.grant.outcome === "waiting") {
        if (performance.now() >= deadline) throw this.#busy();
        await this.#askUntil(deadline, { wait: true });
      }
    } catch (failure) {
      // A place that is not given up lapses by itself.
      if (
        !hasKind(failure, "unavailable", "outcome_unknown") &&
        (this.grant || this.#signal?.aborted)
      ) {
        await this.#call("leave", "repeatable").catch(() => {});
      }
      throw failure;
    }
    return this.grant.outcome === "run";
  }

  /**
   * Returns whether it has claimed an item. With no wait, it waits only for paused ones.
   * @param {Duration | undefined} wait
   */
  async awaitItem(wait) {
    const deadline = performance.now() + millis(wait ?? 0);
    await this.#ask(0, { waitFor: "0s" });
    while (this.grant.outcome === "empty") {
      if (wait === undefined && this.grant.paused) await this.#ask(PAUSE_ROUND_MILLIS, {});
      else if (performance.now() < deadline) await this.#askUntil(deadline, {});
      else return false;
    }
    return true;
  }

  /**
   * Holds the lease during the work, and then records how that ended.
   * @template T
   * @param {(lease: Lease) => T | Promise<T>} work
   * @param {{done?: (result: T) => object, failed?: (failure: unknown) => object}} [endings]
   *   give what is recorded besides
   */
  async run(work, { done, failed } = {}) {
    const { fence, runId, attempt } = this.grant;
    const [signal, check] = [this.#lost.signal, () => this.#check()];
    const ended = new AbortController();
    void this.#keepRenewed(ended.signal);
    void this.#watchClock(ended.signal);
    try {
      let result;
      try {
        result = await work({ key: this.#key, fence, runId, attempt, signal, check });
      } catch (failure) {
        // The work's own failure matters more, and a lease that is not ended runs out.
        await this.#call("finish", "write", { ending: "failed", ...failed?.(failure) }).catch(
          () => {},
        );
        throw failure;
      }
      await this.#recordSuccess(() => ({ ...done?.(result) }));
      return result;
    } finally {
      ended.abort();
      this.#confirmedAt = -Infinity;
    }
  }

  /**
   * Runs the work, stores its result, and returns that as later callers get it.
   * @param {(lease: Lease) => unknown} work
   */
  async runAndKeep(work) {
    /** @type {Frozen | undefined} */
    let frozen;
    const done = (/** @type {unknown} */ result) => {
      frozen = result === undefined ? undefined : new Frozen(result);
      return { result: frozen };
    };
    await this.run(work, { done });
    return frozen && this.#transport.decode(frozen.text);
  }

  /**
   * @param {number} deadline
   * @param {Record<string, unknown>} more
   */
  #askUntil(deadline, more) {
    const wait = Math.max(Math.min(deadline - performance.now(), LONGEST_ROUND_MILLIS), 1);
    return this.#ask(wait, { ...more, waitFor: durationText(wait) });
  }

  /**
   * @param {number} waitMillis
   * @param {Record<string, unknown>} more
   */
  async #ask(waitMillis, more) {
    const signal = this.#signal;
    signal?.throwIfAborted();
    this.#confirmedAt = performance.now();
    try {
      const body = { ...this.#fields, ...more };
      this.grant = await this.#call(undefined, "repeatable", body, { signal, waitMillis });
    } catch (failure) {
      if (signal?.aborted && !(await this.#release())) void this.#releaseLater();
      throw failure;
    }
    const took = performance.now() - this.#confirmedAt;
    if (this.grant.outcome === "run" && took > this.grant.leaseMillis / 8) {
      // The lease began at some unknown time in that wait.
      this.#confirmedAt = performance.now();
      await this.#call("renew", "repeatable");
    } else if (["waiting", "empty"].includes(this.grant.outcome) && took < waitMillis) {
      // A server that is stopping answers early.
      await sleep(Math.min(SHORTEST_ROUND_MILLIS, waitMillis - took), signal);
    }
  }

  /** An aborted request may have been granted, and would hold the key for a whole lease. */
  #release() {
    return this.#call("finish", "repeatable", { ending: "released" }).then(
      () => true,
      () => false,
    );
  }

  /** The release travels on another connection, and may have overtaken the request. */
  async #releaseLater() {
    for (const pauseMillis of RELEASE_PAUSES_MILLIS) {
      await sleep(pauseMillis);
      if (await this.#release()) return;
    }
  }

  /** @param {() => Record<string, unknown>} kept */
  async #recordSuccess(kept) {
    try {
      await this.#call("finish", "write", kept());
    } catch (failure) {
      // Work that is done must not be repeated, even if its result cannot be kept.
      if (hasKind(failure, "invalid", "limit")) await this.#call("finish", "write");
      if (hasKind(failure, "unavailable")) this.#check();
      throw failure;
    }
  }

  /** @param {AbortSignal} ended */
  async #keepRenewed(ended) {
    while (await elapses(this.grant.leaseMillis / 8, ended)) {
      const askedAt = performance.now();
      try {
        await this.#call("renew", "repeatable", {}, { signal: ended });
        if (!ended.aborted) this.#confirmedAt = askedAt;
      } catch (failure) {
        if (ended.aborted || hasKind(failure, "unavailable", "outcome_unknown")) continue;
        return this.#lose();
      }
    }
  }

  /**
   * A renewal may hang, so the signal has a timer of its own.
   * @param {AbortSignal} ended
   */
  async #watchClock(ended) {
    while (await elapses(this.#leftMillis(), ended)) {
      if (this.#leftMillis() <= 0) return this.#lose();
    }
  }

  #leftMillis() {
    return this.#confirmedAt + TRUSTED_PART * this.grant.leaseMillis - performance.now();
  }

  #check() {
    if (this.#leftMillis() <= 0) this.#lose();
    this.#lost.signal.throwIfAborted();
  }

  #lose() {
    const message = `the lock on ${JSON.stringify(this.#key)} is lost; stop the work`;
    this.#lost.abort(new LoamError("lock_lost", message));
  }

  #busy() {
    const { holder } = this.grant;
    const cause = holder ? `${JSON.stringify(holder)} has it` : "it allows no further start yet";
    const message = `${JSON.stringify(this.#key)} is busy: ${cause}; wait longer, or try again later`;
    return new LoamError("busy", message);
  }

  /**
   * @param {string | undefined} action
   * @param {"repeatable" | "write"} effect
   * @param {Record<string, unknown>} [fields]
   * @param {{signal?: AbortSignal, waitMillis?: number}} [more]
   */
  #call(action, effect, fields, more) {
    const where = target("/v1/locks", this.#key, action ? { [action]: true } : {});
    return this.#transport.call("POST", where, effect, { id: this.#id, ...fields }, more);
  }
}

function holder() {
  const pid = /** @type {{process?: {pid?: number}}} */ (globalThis).process?.pid;
  return pid ? `Node, pid ${pid}` : `a page of ${globalThis.location?.origin}`;
}
