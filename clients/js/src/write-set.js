// A transaction's writes in order, with an index of the keys that they change.

import { keyId } from "./keys.js";

/** @import { Frozen } from "./json.js" */

export class WriteSet {
  /** @type {Frozen[]} */
  all = [];
  /** @type {string[][][]} */
  #keysOf = [];
  /** @type {Map<string, number[]>} */
  #at = new Map();
  /** @type {Map<string, number[]>} */
  #beneath = new Map();

  /**
   * @param {Frozen} write
   * @param {string[][]} keys none for a message, and two for a move or a copy
   */
  add(write, keys) {
    for (const key of keys) {
      for (let size = 0; size <= key.length; size++) {
        const index = size < key.length ? this.#beneath : this.#at;
        const id = keyId(key.slice(0, size));
        const places = index.get(id) ?? [];
        places.push(this.all.length);
        index.set(id, places);
      }
    }
    this.all.push(write);
    this.#keysOf.push(keys);
  }

  /**
   * Returns the places of the writes at and above a key.
   * @param {string[]} key
   */
  above(key) {
    return key.flatMap((_, last) => this.#at.get(keyId(key.slice(0, last + 1))) ?? []);
  }

  /**
   * Returns the places of the writes at, above and beneath a key.
   * @param {string[]} key
   */
  overlapping(key) {
    return this.above(key).concat(this.#beneath.get(keyId(key)) ?? []);
  }

  /** @param {string[]} key */
  touches(key) {
    return this.#beneath.has(keyId(key)) || this.above(key).length > 0;
  }

  /**
   * Returns both ends of the moves and copies among some writes.
   * @param {number[]} places
   */
  ends(places) {
    return places.flatMap((place) => (this.#keysOf[place].length > 1 ? this.#keysOf[place] : []));
  }

  /** @param {Iterable<number>} places */
  inOrder(places) {
    return [...new Set(places)].sort((a, b) => a - b).map((place) => this.all[place]);
  }
}
