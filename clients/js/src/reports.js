// How steps fare: who holds what, their states, and their last runs.

import { LoamError } from "./errors.js";
import { millis, optionalDate, target, whenText } from "./keys.js";
import { known } from "./options.js";
import { Queues } from "./queues.js";

/** @import { Key, When } from "./keys.js" */

/** @typedef {"running" | "done" | "failed" | "interrupted" | "timed-out"} RunState */

/**
 * @typedef {object} StepStatus
 * @property {string[]} key
 * @property {string} verb
 * @property {RunState | "idle"} state
 * @property {Date} [started]
 * @property {number} [took] in milliseconds
 * @property {number} [exit]
 * @property {Date} [next]
 * @property {string} [holder]
 * @property {number} backlog a queue's unclaimed items, or the callers that wait for another step
 * @property {number} [failed] the items that a queue has given up on
 */

/**
 * @typedef {object} Run
 * @property {RunState} state
 * @property {Date} started
 * @property {number} took in milliseconds
 * @property {number} [exit]
 * @property {string} runId
 * @property {number} attempt
 * @property {string} holder
 * @property {string} [output]
 */

const MOST_STEPS = 10_000;

/** @param {any} fields */
const withTimes = (fields) => ({
  ...fields,
  started: optionalDate(fields.started),
  took: fields.took && millis(fields.took),
});

export class Reports extends Queues {
  /**
   * Returns who holds what, at or beneath a key.
   * @param {Key} [key]
   * @returns {Promise<Record<string, any>[]>}
   */
  async locks(key = []) {
    return (await this.transport.call("GET", target("/v1/locks", key), "read")).locks;
  }

  /**
   * Returns the steps, locks and queues at or beneath a key, or only those that failed.
   * @param {Key} [key]
   * @param {{failed?: boolean, since?: When}} [options]
   * @returns {Promise<StepStatus[]>}
   */
  async status(key = [], options = {}) {
    const { failed, since } = known(options, "failed", "since");
    const where = target("/v1/status", key, { failed, since: whenText(since), limit: MOST_STEPS });
    /** @type {{steps: any[], more: boolean}} */
    const { steps, more } = await this.transport.call("GET", where, "read");
    if (more) {
      throw new LoamError("limit", "there are more than 10,000 steps; ask for a key further down");
    }
    return steps.map((step) => ({ ...withTimes(step), next: optionalDate(step.next) }));
  }

  /**
   * Returns the last 20 runs of a step or a queue, newest first.
   * @param {Key} key
   * @returns {Promise<Run[]>}
   */
  async runs(key) {
    /** @type {{runs: any[]}} */
    const { runs } = await this.transport.call("GET", target("/v1/runs", key), "read");
    return runs.map(({ run, ...fields }) => ({ ...withTimes(fields), runId: run }));
  }
}
