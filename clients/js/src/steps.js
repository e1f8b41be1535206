// Work that the store coordinates: once, at times, on a cache miss, or under a lease.

import { Pauses } from "./backoff.js";
import { hasKind, invalid } from "./errors.js";
import { durationText } from "./keys.js";
import { checkDefined } from "./operations.js";
import { checkFunction, known } from "./options.js";
import { Step } from "./step.js";
import { elapses, sleep } from "./timing.js";
import { Topics } from "./topics.js";

/** @import { Backoff } from "./backoff.js" */
/** @import { Duration, Key } from "./keys.js" */
/** @import { Lease, StepOptions } from "./step.js" */

/**
 * @typedef {object} RetryOptions
 * @property {number} [attempts]
 * @property {Backoff} [backoff] the pause after a failure; from a second up to a minute by default
 * @property {(failure: unknown) => boolean} [giveUpOn] whether there is to be no further attempt
 */

/**
 * @template T
 * @typedef {(lease: Lease) => T | Promise<T>} Work
 */

/** @typedef {StepOptions & {force?: boolean}} SkipOptions force runs what would be skipped */

const COMMON = /** @type {const} */ (["wait", "lease", "signal"]);
/** A loop looks again this often, since its step may have been reset meanwhile. */
const LONGEST_SLEEP_MILLIS = 60_000;

/** @param {{period?: Duration, cron?: string, tz?: string}} times */
function timing({ period, cron, tz }) {
  if ((period === undefined) === (cron === undefined)) {
    throw invalid("give either a period or a cron line");
  }
  if (period === undefined) return { verb: "schedule", schedule: cron, tz };
  return { verb: "every", period: durationText(period) };
}

/** Two callers never run a step for one key at once, in any language or on any machine. */
export class Steps extends Topics {
  /**
   * Holds the lock, or one of its slots, during the work. It fails with lock_lost afterwards if
   * that was lost.
   * @template T
   * @param {Key} key
   * @param {Work<T>} work
   * @param {StepOptions & {slots?: number}} [options]
   */
  async lock(key, work, options = {}) {
    const { slots } = known(options, ...COMMON, "slots");
    return this.#hold(key, { verb: "lock", slots }, work, options);
  }

  /**
   * Runs the work once that makes no more than so many starts in any period.
   * @template T
   * @param {Key} key
   * @param {number} starts
   * @param {Duration} period
   * @param {Work<T>} work
   * @param {StepOptions} [options]
   */
  async rate(key, starts, period, work, options = {}) {
    const rate = `${starts}/${durationText(period)}`;
    return this.#hold(key, { verb: "rate", rate }, work, known(options, ...COMMON));
  }

  /**
   * Keeps a value at the key during the work, for one holder at a time.
   * @template T
   * @param {Key} key
   * @param {unknown} value
   * @param {Work<T>} work
   * @param {StepOptions} [options]
   */
  async hold(key, value, work, options = {}) {
    const fields = { verb: "hold", value: checkDefined(value) };
    return this.#hold(key, fields, work, known(options, ...COMMON));
  }

  /**
   * Runs the work unless it has succeeded before, and returns its stored result. A run that was
   * interrupted is repeated, or with atMostOnce fails with outcome_unknown until the key is deleted.
   * @template T
   * @param {Key} key
   * @param {Work<T>} work
   * @param {SkipOptions & RetryOptions & {atMostOnce?: boolean}} [options]
   * @returns {Promise<T>}
   */
  async once(key, work, options = {}) {
    known(options, ...COMMON, "force", "atMostOnce", "attempts", "backoff", "giveUpOn");
    const { atMostOnce, force, attempts = 1, giveUpOn, signal } = options;
    const pauses = new Pauses(options.backoff);
    checkFunction(work);
    /** @param {Lease} lease */
    async function persistently(lease) {
      for (let failures = 1; ; failures++) {
        try {
          return await work(lease);
        } catch (failure) {
          if (!(failures < attempts) || giveUpOn?.(failure)) throw failure;
        }
        await sleep(pauses.after(failures), signal);
        lease.check();
      }
    }
    return this.#result(key, { verb: "once", atMostOnce, force }, persistently, options);
  }

  /**
   * Returns the work's result, which is kept for a period or "forever", by variant.
   * @template T
   * @param {Key} key
   * @param {Duration} period
   * @param {Work<T>} work
   * @param {SkipOptions & {variant?: string}} [options]
   * @returns {Promise<T>}
   */
  async cached(key, period, work, options = {}) {
    const { variant, force } = known(options, ...COMMON, "force", "variant");
    const fields = { verb: "cache", period: durationText(period), variant, force };
    return this.#result(key, fields, work, options);
  }

  /**
   * Runs the work unless a success was due less than a period ago, and returns whether it did.
   * @param {Key} key
   * @param {Duration} period
   * @param {Work<unknown>} work
   * @param {SkipOptions} [options] By default it does not wait for another holder.
   */
  async every(key, period, work, options = {}) {
    const { force } = known(options, ...COMMON, "force");
    return this.#runIfDue(key, { ...timing({ period }), force }, work, options);
  }

  /**
   * Runs the work if a time of the cron line has passed since its last success, or else since the
   * first call, and returns whether it did. Missed times make one run.
   * @param {Key} key
   * @param {string} cron
   * @param {Work<unknown>} work
   * @param {SkipOptions & {tz?: string}} [options] The zone is UTC by default.
   */
  async schedule(key, cron, work, options = {}) {
    const { force, tz } = known(options, ...COMMON, "force", "tz");
    return this.#runIfDue(key, { ...timing({ cron, tz }), force }, work, options);
  }

  /**
   * Runs every or schedule whenever it is due, until the signal aborts. A failure of the work or of
   * the network goes to onError or the console, and is tried again after a pause.
   * @param {Key} key
   * @param {Work<unknown>} work
   * @param {{period?: Duration, cron?: string, tz?: string, backoff?: Backoff, lease?: Duration,
   *   signal?: AbortSignal, onError?: (failure: unknown) => void}} options
   */
  async loop(key, work, options) {
    known(options, "period", "cron", "tz", "backoff", "lease", "signal", "onError");
    const { signal, onError = console.error } = options;
    const [fields, pauses] = [timing(options), new Pauses(options.backoff)];
    checkFunction(work);
    for (let failures = 0, pause = 0; await elapses(pause, signal); ) {
      const step = new Step(this.transport, key, fields, options);
      try {
        if (await step.awaitTurn()) await step.run(work);
        [failures, pause] = [0, Math.min(step.grant.dueInMillis ?? 0, LONGEST_SLEEP_MILLIS)];
      } catch (failure) {
        if (signal?.aborted) return;
        const hasBegun = step.grant?.outcome === "run";
        if (!hasBegun && !hasKind(failure, "unavailable", "outcome_unknown")) throw failure;
        onError(failure);
        pause = pauses.after(++failures);
      }
    }
  }

  /**
   * @template T
   * @param {Key} key
   * @param {Record<string, unknown>} fields
   * @param {Work<T>} work
   * @param {StepOptions} options
   * @returns {Promise<T>}
   */
  async #hold(key, fields, work, options) {
    checkFunction(work);
    const step = new Step(this.transport, key, fields, options);
    await step.awaitTurn(options.wait);
    return step.run(work);
  }

  /**
   * @param {Key} key
   * @param {Record<string, unknown>} fields
   * @param {Work<unknown>} work
   * @param {StepOptions} options
   */
  async #result(key, fields, work, options) {
    checkFunction(work);
    const step = new Step(this.transport, key, fields, options);
    return (await step.awaitTurn(options.wait)) ? step.runAndKeep(work) : step.grant.result;
  }

  /**
   * @param {Key} key
   * @param {Record<string, unknown>} fields
   * @param {Work<unknown>} work
   * @param {StepOptions} options
   */
  async #runIfDue(key, fields, work, options) {
    checkFunction(work);
    const step = new Step(this.transport, key, fields, options);
    const isDue = await step.awaitTurn(options.wait ?? 0);
    if (isDue) await step.run(work);
    return isDue;
  }
}
