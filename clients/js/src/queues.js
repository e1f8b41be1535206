// Lists as queues of work: claims, delays and failures.

import { Pauses } from "./backoff.js";
import { belowRoot, durationText, optionalDate, target } from "./keys.js";
import { checkDefined } from "./operations.js";
import { checkFunction, known } from "./options.js";
import { Step } from "./step.js";
import { Steps } from "./steps.js";

/** @import { Duration, Key } from "./keys.js" */
/** @import { Lease, StepOptions } from "./step.js" */
/** @import { RetryOptions } from "./steps.js" */

/**
 * An item that a queue has given up on, and why.
 * @typedef {object} FailedItem
 * @property {any} item
 * @property {number} attempts
 * @property {Date} [time]
 * @property {string} [runId]
 * @property {number} [exit]
 * @property {string} [output] the error, or the end of what a command printed
 */

const OUTPUT_CHARACTERS = 1000;
const PAGE_FAILURES = 1000;

export class Queues extends Steps {
  /**
   * Runs the work on the list's first item, and returns whether there was one. Success removes the
   * item. A failure returns it to the back, where it pauses, and after its third attempt moves it
   * to the list NAME.failed. `wait` is how long to wait for an item; by default it waits only for
   * paused ones. A failure after the signal has aborted costs no attempt.
   * @template [T=any]
   * @param {Key} key
   * @param {(item: T, lease: Lease) => unknown} work
   * @param {StepOptions & RetryOptions} [options]
   */
  async claim(key, work, options = {}) {
    known(options, "wait", "lease", "signal", "attempts", "backoff", "giveUpOn");
    const { attempts, giveUpOn = () => false, signal } = options;
    const backoff = `${new Pauses(options.backoff)}`;
    [work, giveUpOn].forEach(checkFunction);
    const step = new Step(this.transport, key, { verb: "claim", attempts }, options);
    if (!(await step.awaitItem(options.wait))) return false;
    /** @param {unknown} failure */
    function failed(failure) {
      if (signal?.aborted) return { ending: "released" };
      const output = `${failure}`.slice(0, OUTPUT_CHARACTERS).replace(/\p{Surrogate}/gu, "?");
      return { output, backoff, giveUp: Boolean(giveUpOn(failure)) };
    }
    await step.run((lease) => work(step.grant.item, lease), { failed });
    return true;
  }

  /**
   * Adds an item that cannot be claimed until the delay has passed.
   * @param {Key} key
   * @param {unknown} value
   * @param {Duration} delay
   */
  async appendDelayed(key, value, delay) {
    const where = target("/v1/queues", belowRoot(key), { delay: `${durationText(delay)}` });
    await this.transport.call("POST", where, "write", checkDefined(value));
  }

  /**
   * Counts a queue's items. Those that pause after a failure are among the delayed.
   * @param {Key} key
   * @returns {Promise<{ready: number, delayed: number, failed: number}>}
   */
  async backlog(key) {
    return this.transport.call("GET", target("/v1/queues", key), "read");
  }

  /**
   * Returns the items that claims have given up on, oldest first.
   * @param {Key} key
   */
  async failures(key) {
    /** @type {FailedItem[]} */
    const failed = [];
    /** @type {string | undefined} */
    let cursor;
    do {
      const where = target("/v1/queues", key, { failures: true, limit: PAGE_FAILURES, cursor });
      const page = await this.transport.call("GET", where, "read");
      for (const { item, attempts, time, run, exit, output } of page.failures) {
        const why = {
          runId: run ?? undefined,
          exit: exit ?? undefined,
          output: output ?? undefined,
        };
        failed.push({ item, attempts: attempts ?? 0, time: optionalDate(time), ...why });
      }
      cursor = page.next;
    } while (cursor);
    return failed;
  }

  /**
   * Puts the failed items back, with all their attempts, and returns their number.
   * @param {Key} key
   * @returns {Promise<number>}
   */
  async retryFailed(key) {
    const where = target("/v1/queues", key, { retry: true });
    return (await this.transport.call("POST", where, "repeatable")).retried;
  }
}
