// The client's calls on the tree: operations that commit at once, transactions and watches.

import { Draft } from "./draft.js";
import { LoamError, recover } from "./errors.js";
import { selection } from "./find.js";
import { durationText, keyId, millis, names, target } from "./keys.js";
import { Mirror } from "./mirror.js";
import { Operations, writing } from "./operations.js";
import { checkFunction, known } from "./options.js";
import { reading } from "./reads.js";
import { elapses } from "./timing.js";
import { runOnce, runUntilCommitted } from "./transaction.js";
import { LONG_WORK_MILLIS } from "./transport.js";
import { Watch } from "./watch.js";

/** @import { Find } from "./find.js" */
/** @import { Duration, Key } from "./keys.js" */
/** @import { Lifetime, Runner } from "./operations.js" */
/** @import { Operation, Result } from "./reads.js" */
/** @import { Transaction } from "./transaction.js" */
/** @import { Transport } from "./transport.js" */
/** @import { WatchOptions } from "./watch.js" */

/**
 * The rules of a key, in four groups: its new members' lifetime, index, unique and history.
 * @typedef {object} Policy
 * @property {Duration | null} [ttl]
 * @property {Duration | null} [idle]
 * @property {number} [jitter]
 * @property {boolean} [fade]
 * @property {number} [capacity]
 * @property {readonly (string | readonly string[])[] | null} [index] each a field, or several
 * @property {readonly (string | readonly string[])[] | null} [unique]
 * @property {Duration | false | null} [history]
 */

const MAX_PATH_BYTES = 2000;

/**
 * @param {Transport} transport
 * @param {"read" | "write"} effect
 * @param {Operation} operation
 * @param {unknown[]} [conditions]
 * @returns {Promise<Result>}
 */
async function run(transport, effect, operation, conditions) {
  const body = { conditions, operations: [operation] };
  return (await transport.call("POST", "/v1/txn", effect, body)).results[0];
}

/**
 * Returns the key's own URL, which is quicker than /v1/txn, where nothing stands against it. A
 * proxy may refuse a long path or merge slashes. A browser asks a foreign server about each new
 * URL first, and logs each 404 as an error.
 * @param {string[]} key
 */
function plainTarget(key) {
  if (globalThis.location || key.includes("")) return undefined;
  const path = target("/v1/tree", key);
  return path.length <= MAX_PATH_BYTES ? path : undefined;
}

/**
 * @param {Transport} transport
 * @returns {Runner}
 */
function runnerOn(transport) {
  const missing = recover("missing", undefined);
  return {
    get(key) {
      const path = plainTarget(key);
      if (!path) return this.read(reading("get", key)).then(({ value }) => value);
      return transport.json({ method: "GET", target: path, effect: "read" }).catch(missing);
    },
    read: (operation) => run(transport, "read", operation),
    change: (operation) => run(transport, "write", operation),
    write(operation) {
      const path = operation.op === "put" && !("ttl" in operation) && plainTarget(operation.key);
      return path ? transport.call("PUT", path, "write", operation.value) : this.change(operation);
    },
  };
}

/**
 * Waits until a mirror has another value or has ended, or the time or the signal has come.
 * @param {Mirror} mirror
 * @param {unknown} seen
 * @param {number} waitMillis
 * @param {AbortSignal | undefined} signal
 */
async function nextChange(mirror, seen, waitMillis, signal) {
  const over = new AbortController();
  signal?.addEventListener("abort", () => over.abort(), { signal: over.signal });
  const unsubscribe = mirror.subscribe((value) => (value !== seen || mirror.error) && over.abort());
  await elapses(waitMillis, over.signal);
  over.abort();
  unsubscribe();
}

export class Tree extends Operations {
  /** @param {Transport} transport */
  constructor(transport) {
    super(runnerOn(transport));
    /** @protected */
    this.transport = transport;
  }

  /**
   * Returns the value in one cluster node's own copy, which needs no majority and may be behind.
   * @template [T=any]
   * @param {Key} key
   * @returns {Promise<T | undefined>}
   */
  async getStale(key) {
    const where = target("/v1/tree", key, { stale: true });
    return this.transport.call("GET", where, "read").catch(recover("missing", undefined));
  }

  /**
   * Says how a find would reach its matches, in a line that starts with index or scan.
   * @param {Key} key
   * @param {Find} [find]
   * @returns {Promise<string>}
   */
  async explain(key, find = {}) {
    const asked = target("/v1/tree", key, { find: true, explain: true, ...selection(find) });
    return (await this.transport.call("GET", asked, "read")).explain;
  }

  /**
   * Sets the value only if the node is at this revision, and returns whether it was.
   * @param {Key} key
   * @param {number} revision
   * @param {unknown} value
   * @param {Lifetime} [lifetime]
   */
  async setIfRevision(key, revision, value, lifetime) {
    const put = writing("put", key, { value }, lifetime);
    const commit = run(this.transport, "write", put, [{ key: put.key, revision }]);
    return commit.then(() => true, recover("condition_failed", false));
  }

  /**
   * Sets the value only if the key is missing, and returns whether it was.
   * @param {Key} key
   * @param {unknown} value
   * @param {Lifetime} [lifetime]
   */
  async setIfAbsent(key, value, lifetime) {
    return this.setIfRevision(key, 0, value, lifetime);
  }

  /**
   * Replaces the value with what the function makes of it, atomically, and returns that. The
   * function gets undefined for a missing key, and runs again if the value has changed.
   * @template [T=any]
   * @param {Key} key
   * @param {(value: T | undefined) => T | Promise<T>} change
   * @param {Lifetime} [lifetime]
   * @returns {Promise<T>}
   */
  async apply(key, change, lifetime) {
    checkFunction(change);
    return this.update(async (tx) => {
      const value = await change(await tx.get(key));
      await tx.set(key, value, lifetime);
      return value;
    });
  }

  /**
   * Runs the body once and commits its writes, or fails with a conflict. If the body throws, its
   * writes are discarded.
   * @template T
   * @param {(tx: Transaction) => T | Promise<T>} body
   * @returns {Promise<T>}
   */
  async transaction(body) {
    checkFunction(body);
    return runOnce(new Draft(this.transport), body);
  }

  /**
   * Runs the body in a transaction, again after each conflict. After two conflicts it waits its
   * turn, and other updates give way to it.
   * @template T
   * @param {(tx: Transaction) => T | Promise<T>} body
   * @returns {Promise<T>}
   */
  async update(body) {
    checkFunction(body);
    return runUntilCommitted(this.transport, body);
  }

  /**
   * Follows the commits at or beneath a key, from now on or after a revision.
   * @param {Key} key
   * @param {WatchOptions} [options]
   */
  async watch(key, options) {
    const all = names(key);
    return Watch.open(this.transport, (start) => target("/v1/watch", all, start), options);
  }

  /**
   * Returns a local copy of the key's value, which follows it until it is closed.
   * @template [T=any]
   * @param {Key} key
   * @param {{signal?: AbortSignal}} [options]
   * @returns {Promise<Mirror<T>>}
   */
  async mirror(key, options) {
    return Mirror.open(this.transport, names(key), options);
  }

  /**
   * Returns the value once the key exists and `until` accepts it, or fails with timed_out. It is
   * woken by each change, and may miss a value that lasts only a moment.
   * @template [T=any]
   * @param {Key} key
   * @param {{until?: (value: T) => unknown, timeout?: Duration, signal?: AbortSignal}} [options]
   * @returns {Promise<T>}
   */
  async waitFor(key, options = {}) {
    const {
      until = () => true,
      timeout = Infinity,
      signal,
    } = known(options, "until", "timeout", "signal");
    const deadline = performance.now() + millis(timeout);
    const mirror = await this.mirror(key, { signal });
    try {
      for (;;) {
        const { value, error } = mirror;
        if (value !== undefined && (await until(value))) return value;
        if (error) throw error;
        signal?.throwIfAborted();
        if (performance.now() >= deadline) {
          throw new LoamError(
            "timed_out",
            `${keyId(names(key))} did not get the awaited value in time`,
          );
        }
        await nextChange(mirror, value, deadline - performance.now(), signal);
      }
    } finally {
      mirror.close();
    }
  }

  /**
   * Runs words of loam's query language, and returns what loam would print.
   * @param {readonly string[]} words
   */
  async query(words) {
    const body = JSON.stringify(names(words));
    /** @type {import("./transport.js").Request} */
    const request = { method: "POST", target: "/v1/query", effect: "write", body };
    return (await this.transport.send(request)).text;
  }

  /**
   * Returns the fields of the key's own policy.
   * @param {Key} key
   * @returns {Promise<Policy>}
   */
  async policy(key) {
    return this.transport.call("GET", target("/v1/tree", key, { policy: true }), "read");
  }

  /**
   * Replaces the groups that are given, and leaves the others. Null removes one, and {} all.
   * @param {Key} key
   * @param {Policy} policy
   */
  async setPolicy(key, policy) {
    const [ttl, idle, history] = [policy.ttl, policy.idle, policy.history].map(durationText);
    const where = target("/v1/tree", key, { policy: true });
    const waitMillis = policy.index || policy.unique ? LONG_WORK_MILLIS : 0;
    await this.transport.call(
      "PUT",
      where,
      "write",
      { ...policy, ttl, idle, history },
      { waitMillis },
    );
  }
}
