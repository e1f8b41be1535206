// A value that follows a key's changes, and never alters what it has handed out.

import { isPlain, stringify } from "./json.js";

/** @import { Change } from "./watch.js" */

/** The copy cannot follow a change. */
class OutOfStep extends Error {}

/**
 * An object or a list is copied when it first changes after the value was taken. So what has not
 * changed keeps its identity, and changes that nobody looks between are made in place.
 */
export class LiveCopy {
  /** @type {unknown} */
  #value;
  /** The objects and lists that nobody else has seen. */
  #own = new WeakSet();

  /** @param {unknown} value undefined if the key is missing */
  constructor(value) {
    this.#value = value;
  }

  take() {
    this.#own = new WeakSet();
    return this.#value;
  }

  /**
   * Applies the changes of one commit. If it returns false, the copy is spoilt.
   * @param {Change[]} changes
   * @param {number} depth the number of names in the copied key
   */
  apply(changes, depth) {
    try {
      for (const change of changes) {
        if (change.op !== "lifetime") this.#value = this.#changed(this.#value, change, depth);
      }
      return true;
    } catch (failure) {
      if (failure instanceof OutOfStep) return false;
      throw failure;
    }
  }

  /**
   * Returns a node after a change at or beneath it, or undefined if it is gone.
   * @param {any} node
   * @param {Change} change
   * @param {number} depth
   * @returns {unknown}
   */
  #changed(node, change, depth) {
    if (depth === change.key.length) return this.#replaced(node, change);
    const name = change.key[depth];
    if (Array.isArray(node)) {
      const index = Number(name);
      if (!(index in node)) throw new OutOfStep();
      const item = this.#changed(node[index], change, depth + 1);
      const list = this.#writable(node);
      if (item === undefined) list.splice(index, 1);
      else list[index] = item;
      return list;
    }
    if (node !== undefined && !isPlain(node)) throw new OutOfStep();
    const before = node && Object.hasOwn(node, name) ? node[name] : undefined;
    const value = this.#changed(before, change, depth + 1);
    if (value === before) return node;
    const object = this.#writable(node ?? {});
    if (value === undefined) {
      delete object[name];
    } else {
      // Assigning to a member named __proto__ would change the object's prototype.
      const member = { value, enumerable: true, writable: true, configurable: true };
      Object.defineProperty(object, name, member);
    }
    return object;
  }

  /**
   * @param {unknown} node
   * @param {Change} change
   */
  #replaced(node, { op, value }) {
    if (op === "delete" || op === "expire" || op === "evict") return undefined;
    // A put has no value if that is too large for an event.
    if (value === undefined) throw new OutOfStep();
    if (op === "put") return value;
    if (node !== undefined && !Array.isArray(node)) throw new OutOfStep();
    if (op === "prepend") return value.concat(node ?? []);
    const list = this.#writable(node ?? []);
    if (op === "append") for (const item of value) list.push(item);
    else if (op === "shift") list.shift();
    else if (op === "pop") list.pop();
    else if (op === "remove") list.splice(onlyIndex(list, value), 1);
    else throw new OutOfStep();
    return list;
  }

  /** @param {any} node */
  #writable(node) {
    if (this.#own.has(node)) return node;
    const copy = Array.isArray(node) ? node.slice() : { ...node };
    this.#own.add(copy);
    return copy;
  }
}

/**
 * The event does not say which of several equal items has gone.
 * @param {unknown[]} list
 * @param {unknown} item
 */
function onlyIndex(list, item) {
  const text = stringify(item);
  const isEqual = (/** @type {unknown} */ each) => stringify(each) === text;
  const index = list.findIndex(isEqual);
  if (index < 0 || index !== list.findLastIndex(isEqual)) throw new OutOfStep();
  return index;
}
