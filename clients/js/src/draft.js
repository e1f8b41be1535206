// Optimistic transactions: note the revisions that were read, and commit only if they stand.

import { hasKind, invalid } from "./errors.js";
import { Frozen } from "./json.js";
import { keyId } from "./keys.js";
import { ReadSet } from "./read-set.js";
import { reading } from "./reads.js";
import { WriteSet } from "./write-set.js";

/** @import { Operation } from "./reads.js" */
/** @import { Transport } from "./transport.js" */

const INDEX = /^-?\d+$/;

/** @param {Operation} operation */
function keysOf({ op, key, target }) {
  if (op === "publish") return [];
  return op === "move" || op === "copy" ? [key, target] : [key];
}

/** The inside of one run of a transaction, as the Runner of its operations. */
export class Draft {
  /**
   * The keys that were read or written, by their ids.
   * @type {Map<string, string[]>}
   */
  keys = new Map();
  #reads;
  #writes = new WriteSet();
  /** @type {Set<string>} */
  #found = new Set();
  /** @type {Map<string, {writeCount: number, isList: boolean}>} */
  #types = new Map();
  /** @type {Promise<unknown>} */
  #latest = Promise.resolve();
  #isOver = false;

  /** @param {Transport} transport */
  constructor(transport) {
    this.#reads = new ReadSet(transport);
  }

  /** @param {string[]} key */
  async get(key) {
    // What may be written back must not have faded.
    return (await this.read(reading("entry", key))).value?.value;
  }

  /** @param {Operation} operation */
  read(operation) {
    return this.#inTurn(() => this.#rehearse(operation, new Frozen(operation), "read"));
  }

  /** @param {Operation} operation */
  change(operation) {
    const frozen = new Frozen(operation);
    return this.#inTurn(async () => {
      const result = await this.#rehearse(operation, frozen, "write");
      this.#note(operation, frozen);
      return result;
    });
  }

  /** @param {Operation} operation */
  write(operation) {
    const frozen = new Frozen(operation);
    return this.#inTurn(async () => {
      if (operation.op === "put") await this.#readFoundMembers(operation.key);
      this.#note(operation, frozen);
    });
  }

  /**
   * Commits after all earlier calls, and returns whether there was anything to commit.
   * @param {Record<string, string>} [headers]
   */
  commit(headers) {
    return this.#inTurn(async () => {
      this.end();
      if (this.#writes.all.length === 0) return false;
      await this.#reads.sendChecked("/v1/txn", "write", this.#writes.all, headers);
      return true;
    });
  }

  end() {
    this.#isOver = true;
  }

  /**
   * Each call builds on the one before, also if the caller has not awaited that.
   * @template T
   * @param {() => T | Promise<T>} work
   */
  #inTurn(work) {
    const result = this.#latest.then(() => {
      if (this.#isOver) throw invalid("the transaction is over; use it only inside its body");
      return work();
    });
    this.#latest = result.catch(() => {});
    // The handler above must not hide a failure that the caller does not handle.
    return result.then((value) => value);
  }

  /**
   * @param {Operation} operation
   * @param {Frozen} frozen
   */
  #note(operation, frozen) {
    for (const key of keysOf(operation)) this.keys.set(keyId(key), key);
    this.#writes.add(frozen, keysOf(operation));
  }

  /**
   * Returns what an operation gives after the writes so far, and commits nothing.
   * @param {Operation} operation
   * @param {Frozen} frozen
   * @param {"read" | "write"} effect
   */
  async #rehearse(operation, frozen, effect) {
    const { keys, earlier } = await this.#dependencies(keysOf(operation));
    for (const key of keys) this.keys.set(keyId(key), key);
    if (!earlier.length && ["find", "count"].includes(operation.op)) return this.#find(operation);
    const describesItself = !earlier.length && ["entry", "stat"].includes(operation.op);
    const stats = describesItself ? [] : keys.map((key) => reading("stat", key));
    const rehearse = effect === "write" || earlier.length > 0;
    const after = (/** @type {Frozen[]} */ writes) =>
      this.#reads.read(keys, [...stats, ...writes, frozen], { rehearse });
    return after(earlier).catch((failure) => {
      const isPartial = rehearse && earlier.length < this.#writes.all.length;
      if (!isPartial || !hasKind(failure, "duplicate", "invalid", "missing", "wrong_type"))
        throw failure;
      // A write elsewhere may have made way, by freeing a unique value or emptying a parent.
      return after(this.#writes.all);
    });
  }

  /** @param {Operation} operation */
  async #find(operation) {
    const result = await this.#reads.find(operation);
    for (const { name } of result.value.members ?? []) {
      this.#found.add(keyId([...operation.key, name]));
    }
    return result;
  }

  /**
   * A member that a find has given keeps its deadline in a write only if it counts as read.
   * @param {string[]} key
   */
  async #readFoundMembers(key) {
    for (let size = 1; size <= key.length && this.#found.size > 0; size++) {
      const stat = reading("stat", key.slice(0, size));
      if (this.#found.has(keyId(stat.key)) && !this.#reads.has(stat.key)) {
        await this.#rehearse(stat, new Frozen(stat), "read");
      }
    }
  }

  /**
   * Returns the writes that bear on some keys, and the keys that those depend on.
   * @param {string[][]} wanted
   */
  async #dependencies(wanted) {
    /** @type {Map<string, string[]>} */
    const keys = new Map();
    /** @type {Set<number>} */
    const places = new Set();
    const pending = [...wanted];
    for (let next = pending.shift(); next; next = pending.shift()) {
      const key = await this.#extent(next);
      if (keys.has(keyId(key))) continue;
      keys.set(keyId(key), key);
      const found = this.#writes.overlapping(key).filter((place) => !places.has(place));
      for (const place of found) places.add(place);
      for (const end of this.#writes.ends(found)) pending.push(end);
    }
    return { keys: [...keys.values()], earlier: this.#writes.inOrder(places) };
  }

  /**
   * A write to one item can change what another index means, so a list counts as a whole.
   * @param {string[]} key
   */
  async #extent(key) {
    for (let size = 1; size < key.length; size++) {
      const parent = key.slice(0, size);
      const mayMatter = INDEX.test(key[size]) && this.#writes.touches(parent);
      if (mayMatter && (await this.#mayBeList(parent))) return parent;
    }
    return key;
  }

  /**
   * Members are often named by numbers too, and then must not depend on each other.
   * @param {string[]} key
   */
  async #mayBeList(key) {
    const above = this.#writes.above(key);
    const known = this.#types.get(keyId(key));
    if (known?.writeCount === above.length) return known.isList;
    let isList = true;
    try {
      if (this.#writes.ends(above).length === 0) {
        const operations = [...this.#writes.inOrder(above), reading("stat", key)];
        const results = await this.#reads.sendUnchecked("/v1/txn?rehearse", operations);
        isList = results.at(-1)?.value?.type === "list";
      }
    } catch (failure) {
      if (hasKind(failure, "unavailable")) throw failure;
      // A token's subtree never passes through a list. The read will meet any other refusal.
      isList = !hasKind(failure, "denied");
    }
    this.#types.set(keyId(key), { writeCount: above.length, isList });
    return isList;
  }
}
