// The writes that a client and a transaction share, as operations of /v1/txn.

import { invalid } from "./errors.js";
import { selection } from "./find.js";
import { belowRoot, durationText } from "./keys.js";
import { known } from "./options.js";
import { Reads } from "./reads.js";

/** @import { Find } from "./find.js" */
/** @import { Duration, Key } from "./keys.js" */
/** @import { Operation, Reader, Result } from "./reads.js" */

/**
 * @typedef {object} Writer
 * @property {(operation: Operation) => Promise<Result>} change runs a write whose result is wanted
 * @property {(operation: Operation) => Promise<unknown>} write
 */

/**
 * What runs operations: a client at once, and a transaction as part of its commit.
 * @typedef {Reader & Writer} Runner
 */

/**
 * The lifetime of what a write creates: for a time, or until it has not been read for a time.
 * @typedef {{ttl?: Duration, idle?: Duration}} Lifetime
 */

/**
 * @param {string} op
 * @param {Key} key
 * @param {Record<string, unknown>} [fields]
 * @param {Lifetime} [lifetime]
 * @returns {Operation}
 */
export function writing(op, key, fields, lifetime) {
  if (fields && "value" in fields) checkDefined(fields.value);
  const operation = { op, key: belowRoot(key), ...fields };
  if (lifetime === undefined) return operation;
  const { ttl, idle } = known(lifetime, "ttl", "idle");
  return { ...operation, ttl: durationText(ttl), idle: durationText(idle) };
}

/** @param {unknown} value */
export function checkDefined(value) {
  if (value === undefined) throw invalid("cannot store undefined; give null, or delete the key");
  return value;
}

export class Operations extends Reads {
  #runner;

  /** @param {Runner} runner */
  constructor(runner) {
    super(runner);
    this.#runner = runner;
  }

  /**
   * Deletes what a find would select, in one commit, and returns the number.
   * @param {Key} key
   * @param {Find} find
   * @returns {Promise<number>}
   */
  async deleteAll(key, find) {
    return (await this.#runner.change(writing("delete-all", key, selection(find)))).value;
  }

  /**
   * Replaces the value, and sets its lifetime anew.
   * @param {Key} key
   * @param {unknown} value
   * @param {Lifetime} [lifetime]
   */
  async set(key, value, lifetime) {
    await this.#runner.write(writing("put", key, { value }, lifetime));
  }

  /**
   * Stores a reference to another key, which queries follow.
   * @param {Key} key
   * @param {Key} target
   * @param {Lifetime} [lifetime]
   */
  async setReference(key, target, lifetime) {
    await this.#runner.write(writing("reference", key, { target: belowRoot(target) }, lifetime));
  }

  /**
   * Applies a JSON Merge Patch, in which null deletes a member.
   * @param {Key} key
   * @param {unknown} value
   * @param {Lifetime} [lifetime]
   */
  async merge(key, value, lifetime) {
    await this.#runner.write(writing("merge", key, { value }, lifetime));
  }

  /**
   * Adds one item at the end of a list. A missing key becomes a list.
   * @param {Key} key
   * @param {unknown} value
   * @param {Lifetime} [lifetime]
   */
  async append(key, value, lifetime) {
    await this.extend(key, [value], lifetime);
  }

  /**
   * Adds several items at the end of a list.
   * @param {Key} key
   * @param {readonly unknown[]} values
   * @param {Lifetime} [lifetime]
   */
  async extend(key, values, lifetime) {
    if (!Array.isArray(values)) throw invalid("extend takes an array; for one item, use append");
    await this.#runner.write(writing("append", key, { values }, lifetime));
  }

  /**
   * Adds one item at the front of a list.
   * @param {Key} key
   * @param {unknown} value
   * @param {Lifetime} [lifetime]
   */
  async prepend(key, value, lifetime) {
    await this.#runner.write(writing("prepend", key, { values: [value] }, lifetime));
  }

  /**
   * Removes a list's first item that is written like this one, and returns whether one was.
   * @param {Key} key
   * @param {unknown} value
   * @returns {Promise<boolean>}
   */
  async remove(key, value) {
    return (await this.#runner.change(writing("remove", key, { value }))).value;
  }

  /**
   * Takes a list's last item, or returns undefined if it is empty or missing.
   * @template [T=any]
   * @param {Key} key
   * @returns {Promise<T | undefined>}
   */
  async pop(key) {
    return (await this.#runner.change(writing("pop", key))).value;
  }

  /**
   * Takes a list's first item, or returns undefined if it is empty or missing.
   * @template [T=any]
   * @param {Key} key
   * @returns {Promise<T | undefined>}
   */
  async shift(key) {
    return (await this.#runner.change(writing("shift", key))).value;
  }

  /**
   * Keeps only a list's last items, and returns the number that it has dropped.
   * @param {Key} key
   * @param {number} keep
   * @returns {Promise<number>}
   */
  async trim(key, keep) {
    return (await this.#runner.change(writing("trim", key, { count: keep }))).value;
  }

  /**
   * Moves a node with all beneath it. Without replace, the target must be missing.
   * @param {Key} key
   * @param {Key} to
   * @param {{replace?: boolean}} [options]
   */
  async move(key, to, options = {}) {
    const fields = { target: belowRoot(to), ...known(options, "replace") };
    await this.#runner.write(writing("move", key, fields));
  }

  /**
   * Copies a node with all beneath it. Without replace, the target must be missing.
   * @param {Key} key
   * @param {Key} to
   * @param {{replace?: boolean}} [options]
   */
  async copy(key, to, options = {}) {
    const fields = { target: belowRoot(to), ...known(options, "replace") };
    await this.#runner.write(writing("copy", key, fields));
  }

  /**
   * Deletes a node with all beneath it, and returns whether there was one.
   * @param {Key} key
   * @returns {Promise<boolean>}
   */
  async delete(key) {
    return (await this.#runner.change(writing("delete", key))).value;
  }

  /**
   * Adds to an integer, which is 0 if missing. The sum is a bigint if no number holds it.
   * @param {Key} key
   * @param {number | bigint} [by]
   * @param {Lifetime} [lifetime]
   * @returns {Promise<number | bigint>}
   */
  async increment(key, by = 1, lifetime = undefined) {
    return (await this.#runner.change(writing("increment", key, { value: by }, lifetime))).value;
  }

  /**
   * Gives a node another lifetime, counted from now, and returns whether there is one.
   * @param {Key} key
   * @param {Lifetime} lifetime
   * @returns {Promise<boolean>}
   */
  async expire(key, lifetime) {
    if (lifetime?.ttl === undefined && lifetime?.idle === undefined) {
      throw invalid("expire needs { ttl } or { idle }; persist makes a node sticky");
    }
    return (await this.#runner.change(writing("expire", key, {}, lifetime))).value;
  }

  /**
   * Makes a node sticky, and returns whether there is one.
   * @param {Key} key
   * @returns {Promise<boolean>}
   */
  async persist(key) {
    return (await this.#runner.change(writing("expire", key))).value;
  }
}
