// What a transaction has read, and the proof that all of it held at one moment.

import { hasKind, LoamError, recover } from "./errors.js";
import { keyId } from "./keys.js";
import { reading } from "./reads.js";

/** @import { Operation, Result } from "./reads.js" */
/** @import { Transport } from "./transport.js" */

/** So few conditions cost less than a second request would. */
const ALWAYS_SENT = 8;

/** @param {Result} description */
const revisionOf = ({ value }) => value?.revision ?? 0;

/**
 * The revisions and finds that were read, which all held at some time since a store revision. A
 * further node that has not changed since then held at that time too, so a read need not send the
 * earlier ones again. Only a node that has changed meanwhile makes it check them all.
 */
export class ReadSet {
  #transport;
  /** @type {Map<string, {key: string[], revision: number}>} */
  #conditions = new Map();
  /** @type {unknown[]} */
  #finds = [];
  #checkedAt = 0;

  /** @param {Transport} transport */
  constructor(transport) {
    this.#transport = transport;
  }

  /** @param {string[]} key */
  has(key) {
    return this.#conditions.has(keyId(key));
  }

  /**
   * Runs operations that depend only on the keys, and returns the last result. The first operations
   * describe the keys, in order.
   * @param {string[][]} keys
   * @param {unknown[]} operations
   * @param {{rehearse: boolean}} how
   */
  async read(keys, operations, { rehearse }) {
    const results = await this.#run(keys, operations, rehearse);
    for (const [i, key] of keys.entries()) {
      this.#conditions.set(keyId(key), { key, revision: revisionOf(results[i]) });
    }
    return results[results.length - 1];
  }

  /**
   * Runs a find or a count, and depends only on its answer.
   * @param {Operation} operation
   */
  async find(operation) {
    const { op, key, ...find } = operation;
    const tag = op === "find" ? [{ ...operation, op: "tag" }] : [];
    const results = await this.#run([key], [reading("stat", key), operation, ...tag], false);
    this.#finds.push({ key, find, [op === "find" ? "tag" : "count"]: results.at(-1)?.value });
    return results[1];
  }

  /**
   * Runs operations on condition that nothing that was read has changed.
   * @param {string} target
   * @param {"read" | "write"} effect
   * @param {unknown[]} operations
   * @param {Record<string, string>} [headers]
   * @returns {Promise<{revision: number, results: Result[]}>}
   */
  async sendChecked(target, effect, operations, headers) {
    const body = { conditions: [...this.#conditions.values(), ...this.#finds], operations };
    try {
      return await this.#transport.call("POST", target, effect, body, { headers });
    } catch (failure) {
      if (!(failure instanceof LoamError && failure.kind === "condition_failed")) throw failure;
      const cause = `what the transaction read has changed (${failure.message})`;
      throw new LoamError("conflict", `${cause}; nothing was committed`, failure.status);
    }
  }

  /**
   * Runs operations whatever has changed.
   * @param {string} target
   * @param {unknown[]} operations
   * @returns {Promise<Result[]>}
   */
  async sendUnchecked(target, operations) {
    return (await this.#transport.call("POST", target, "read", { operations })).results;
  }

  /**
   * @param {string[][]} keys
   * @param {unknown[]} operations
   * @param {boolean} rehearse
   */
  async #run(keys, operations, rehearse) {
    const target = rehearse ? "/v1/txn?rehearse" : "/v1/txn";
    if (this.#finds.length > 0 || this.#conditions.size > ALWAYS_SENT) {
      const results = await this.#runIfUnchanged(keys, target, operations);
      if (results) return results;
    }
    const { results, revision } = await this.sendChecked(target, "read", operations);
    // A rehearsal may give the revision that its commit would have had.
    this.#checkedAt = Math.max(this.#checkedAt, revision - Number(rehearse));
    return results;
  }

  /**
   * @param {string[][]} keys
   * @param {string} target
   * @param {unknown[]} operations
   */
  async #runIfUnchanged(keys, target, operations) {
    const results = await this.sendUnchecked(target, operations).catch((failure) => {
      // The cause may be a change, which must show as a conflict.
      if (hasKind(failure, "unavailable")) throw failure;
    });
    if (!results) return undefined;
    for (const [i, key] of keys.entries()) {
      if (!(await this.#isUnchanged(key, revisionOf(results[i])))) return undefined;
    }
    return results;
  }

  /**
   * @param {string[]} key
   * @param {number} revision
   */
  async #isUnchanged(key, revision) {
    const earlier = this.#conditions.get(keyId(key));
    if (earlier) return earlier.revision === revision;
    // A missing key has no revision, but its removal would have changed every ancestor's.
    for (let size = key.length - 1; revision === 0 && size >= 0; size--) {
      const stat = this.sendUnchecked("/v1/txn", [reading("stat", key.slice(0, size))]);
      revision = await stat.then(([found]) => revisionOf(found), recover("denied", Infinity));
    }
    return revision <= this.#checkedAt;
  }
}
