// The reads that a client, a transaction and the past share, as operations of /v1/txn.

import { selection } from "./find.js";
import { millis, names } from "./keys.js";

/** @import { Find, Page } from "./find.js" */
/** @import { Key } from "./keys.js" */

/** @typedef {{op: string, key: string[]} & Record<string, any>} Operation */

/**
 * It has no value if the operation found nothing.
 * @typedef {{value?: any}} Result
 */

/**
 * @typedef {object} Reader
 * @property {(key: string[]) => Promise<any>} get
 * @property {(operation: Operation) => Promise<Result>} read
 */

/**
 * A node's metadata. A sticky node has no duration, and expires only with an ancestor.
 * @typedef {object} Stat
 * @property {string} type
 * @property {number} size
 * @property {number} version
 * @property {number} revision
 * @property {Date} modified
 * @property {"sticky" | "ttl" | "idle"} lifetime
 * @property {number | null} duration in milliseconds
 * @property {Date | null} expires
 */

/**
 * @param {any} fields
 * @returns {Stat}
 */
function toStat({ type, size, version, revision, modified, lifetime, duration, expires }) {
  return {
    ...{ type, size, version, revision, lifetime },
    modified: new Date(modified),
    duration: duration && millis(duration),
    expires: expires && new Date(expires),
  };
}

/**
 * @param {string} op
 * @param {Key} key
 * @returns {Operation}
 */
export const reading = (op, key) => ({ op, key: names(key) });

export class Reads {
  #reader;

  /** @param {Reader} reader */
  constructor(reader) {
    this.#reader = reader;
  }

  /**
   * Returns the value, or undefined if the key is missing.
   * @template [T=any]
   * @param {Key} key
   * @returns {Promise<T | undefined>}
   */
  async get(key) {
    return await this.#reader.get(names(key));
  }

  /** @param {Key} key */
  async has(key) {
    return (await this.stat(key)) !== undefined;
  }

  /**
   * Returns the names of an object's members, in order; none if the key is missing.
   * @param {Key} key
   * @returns {Promise<string[]>}
   */
  async keys(key) {
    return (await this.#reader.read(reading("keys", key))).value ?? [];
  }

  /**
   * Returns the metadata, without renewing an idle node.
   * @param {Key} key
   * @returns {Promise<Stat | undefined>}
   */
  async stat(key) {
    const { value } = await this.#reader.read(reading("stat", key));
    return value && toStat(value);
  }

  /**
   * Returns the exact value with its metadata.
   * @template [T=any]
   * @param {Key} key
   * @returns {Promise<{value: T, stat: Stat} | undefined>}
   */
  async entry(key) {
    const { value: found } = await this.#reader.read(reading("entry", key));
    return found && { value: found.value, stat: toStat(found) };
  }

  /**
   * Returns what list.slice(start, end) would, and reads no other items.
   * @template [T=any]
   * @param {Key} key
   * @param {number} [start]
   * @param {number} [end]
   * @returns {Promise<T[]>}
   */
  async slice(key, start, end) {
    return (
      (await this.#reader.read({ ...reading("slice", key), from: start, to: end })).value ?? []
    );
  }

  /**
   * Selects among an object's members or a list's items.
   * @template [T=any]
   * @param {Key} key
   * @param {Find} [find]
   * @returns {Promise<Page<T>>}
   */
  async find(key, find = {}) {
    return (await this.#reader.read({ ...reading("find", key), ...selection(find) })).value;
  }

  /**
   * Returns the number of members that a find would select.
   * @param {Key} key
   * @param {Find} [find]
   * @returns {Promise<number>}
   */
  async count(key, find = {}) {
    return (await this.#reader.read({ ...reading("count", key), ...selection(find) })).value;
  }
}
