// The past: what has changed, what a key held, and the way back.

import { recover } from "./errors.js";
import { belowRoot, target, whenText } from "./keys.js";
import { known } from "./options.js";
import { Reads } from "./reads.js";
import { LONG_WORK_MILLIS } from "./transport.js";
import { Tree } from "./tree.js";
import { toEvent } from "./watch.js";

/** @import { Key, Parameters, When } from "./keys.js" */
/** @import { Reader } from "./reads.js" */
/** @import { Transport } from "./transport.js" */
/** @import { WatchEvent } from "./watch.js" */

const PAGE_SIZE = 10_000;

/** A point that is no longer kept is refused as invalid, with the oldest that is. */
export class History extends Tree {
  /**
   * Returns the last 100 commits at or beneath a key, newest first, or those before a revision.
   * @param {Key} key
   * @param {{since?: When, before?: number, limit?: number}} [options]
   */
  async history(key, options = {}) {
    const { since, limit = 100 } = known(options, "since", "before", "limit");
    /** @type {WatchEvent[]} */
    const events = [];
    let { before } = options;
    do {
      const size = Math.min(limit - events.length, PAGE_SIZE);
      const parameters = { history: true, since: whenText(since), before, limit: size };
      const page = await this.transport.call("GET", target("/v1/tree", key, parameters), "read");
      for (const commit of page.commits) events.push(toEvent(commit));
      before = page.next;
    } while (before && events.length < limit);
    return events;
  }

  /**
   * Returns the tree as it was, for any number of reads. It holds nothing open.
   * @param {When} when
   */
  at(when) {
    return new Reads(readerAt(this.transport, whenText(when) ?? ""));
  }

  /**
   * Makes the key what it was then, in one new commit, and returns the store's revision.
   * @param {Key} key
   * @param {When} when
   * @returns {Promise<number>}
   */
  async revert(key, when) {
    return (await this.#post(key, "write", { revert: whenText(when) ?? "" })).revision;
  }

  /**
   * Reverts the key to before its last commit, and returns what that commit did there. A second
   * undo goes further back. With nothing to undo it is refused as invalid.
   * @param {Key} key
   */
  async undo(key) {
    return toEvent(await this.#post(key, "write", { undo: true }));
  }

  /**
   * Erases the past of the key, and of all beneath it, from every file.
   * @param {Key} key
   */
  async forget(key) {
    await this.#post(key, "repeatable", { forget: true });
  }

  /**
   * @param {Key} key
   * @param {"write" | "repeatable"} effect
   * @param {Parameters} action
   */
  #post(key, effect, action) {
    const where = target("/v1/tree", belowRoot(key), action);
    return this.transport.json({
      method: "POST",
      target: where,
      effect,
      waitMillis: LONG_WORK_MILLIS,
    });
  }
}

/**
 * Only /v1/tree reads the past, so this spells each operation as a URL.
 * @param {Transport} transport
 * @param {string} at
 * @returns {Reader}
 */
function readerAt(transport, at) {
  const missing = recover("missing", undefined);
  /** @type {(key: string[], parameters: Parameters) => Promise<any>} */
  const ask = (key, parameters) =>
    transport.call("GET", target("/v1/tree", key, { at, ...parameters }), "read");

  /** @param {string[]} key */
  async function allNames(key) {
    let page = await ask(key, { keys: true, limit: PAGE_SIZE });
    const pages = [page.keys];
    while (page.next !== null) {
      page = await ask(key, { keys: true, limit: PAGE_SIZE, after: page.next });
      pages.push(page.keys);
    }
    return pages.flat();
  }

  return {
    get: (key) => ask(key, { export: true }).catch(missing),
    async read({ op, key, ...rest }) {
      if (op === "find") return { value: await ask(key, { find: true, ...rest }) };
      if (op === "count")
        return { value: (await ask(key, { find: true, count: true, ...rest })).count };
      const found = op === "keys" ? allNames(key) : ask(key, { [op]: true, ...rest });
      return { value: await found.catch(missing) };
    },
  };
}
