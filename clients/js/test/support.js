// A client for each test, and a proxy that loses what it is told to.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import tls from "node:tls";
import { Client as FetchClient } from "../src/index.js";
import { Client } from "../src/node/index.js";

/** @import { TestContext } from "node:test" */
/** @import { Settings } from "../src/index.js" */

export const PATIENCE = 60_000;
export const SERVER = process.env.LOAM_SERVER ?? "http://127.0.0.1:7373";

const token = () =>
  process.env.LOAM_TOKEN ?? readFileSync(`${process.env.LOAM_STORE}/token`, "utf8").trim();

/**
 * The client as Node gets it, and as a browser does.
 * @type {Record<string, (settings?: Settings) => FetchClient>}
 */
export const CLIENTS = {
  sockets: (settings) => new Client({ timeout: PATIENCE, ...settings }),
  fetch: (settings) =>
    new FetchClient({ url: SERVER, token: token(), timeout: PATIENCE, ...settings }),
};

/**
 * Returns a client, and a top-level name that is the test's own.
 * @param {TestContext} t
 */
export function setUp(t) {
  const db = CLIENTS.sockets();
  const top = `test-${randomUUID()}`;
  t.after(() => db.delete(top));
  return { db, top };
}

/** @param {() => unknown} condition */
export async function until(condition) {
  for (const started = performance.now(); !(await condition()); await sleep(5)) {
    if (performance.now() - started > PATIENCE) throw new Error(`never held: ${condition}`);
  }
}

/**
 * Returns a seeded source of whole numbers below a bound.
 * @param {number} seed
 */
export const dice = (seed) => (/** @type {number} */ bound) => {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed % bound;
};

/**
 * Makes one random write, which may well not fit what is stored.
 * @param {Omit<import("../src/index.js").Transaction, "publish">} db
 * @param {string} top
 * @param {(bound: number) => number} roll
 * @param {number} [ttl] that of the values that expire
 */
export function randomWrite(db, top, roll, ttl = 5) {
  const names = ["a", "__proto__", "0", "-1"];
  const key = () => [top, ...Array.from({ length: 1 + roll(3) }, () => names[roll(4)])];
  const value = () => [roll(3), [1, 2, { a: 1 }, 1], { a: { 0: [] } }][roll(3)];
  const writes = [
    () => db.set(key(), value()),
    () => db.set(key(), value(), { ttl }),
    () => db.merge(key(), { a: roll(2) ? null : value() }),
    () => db.delete(key().slice(0, 1 + roll(5))),
    () => db.extend(key(), [value(), value()]),
    () => db.prepend(key(), value()),
    () => db.remove(key(), value()),
    () => db.pop(key()),
    () => db.shift(key()),
    () => db.increment(key()),
    () => db.trim(key(), roll(3)),
    () => db.move(key(), key(), { replace: true }),
    () => db.copy(key(), key(), { replace: true }),
    () => db.deleteAll(key(), { where: [[".", "=", roll(3)]] }),
  ];
  return writes[roll(writes.length)]();
}

export class FaultyProxy {
  url = "";
  sentBytes = 0;
  connectionCount = 0;
  isDown = false;
  /**
   * Called once, in place of passing on the next reply.
   * @type {(() => void) | undefined}
   */
  onReply;
  /** @type {Set<net.Socket>} */
  #sockets = new Set();

  /**
   * @param {TestContext} t
   * @param {tls.TlsOptions} [identity]
   */
  static async start(t, identity) {
    const proxy = new FaultyProxy();
    const accept = (/** @type {net.Socket} */ client) => proxy.#pass(client);
    const listener = identity ? tls.createServer(identity, accept) : net.createServer(accept);
    await once(listener.listen(0, "127.0.0.1"), "listening");
    const { port } = /** @type {net.AddressInfo} */ (listener.address());
    proxy.url = `${identity ? "https" : "http"}://127.0.0.1:${port}`;
    t.after(() => {
      listener.close();
      proxy.cut();
    });
    return proxy;
  }

  cut() {
    for (const socket of this.#sockets) socket.destroy();
  }

  goDown() {
    this.isDown = true;
    this.cut();
  }

  /** @param {net.Socket} client */
  #pass(client) {
    if (this.isDown) return void client.resetAndDestroy();
    const { hostname, port } = new URL(SERVER);
    const upstream = net.connect(Number(port), hostname);
    this.connectionCount++;
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      this.#sockets.add(from);
      from.setNoDelay().on("error", () => to.destroy());
      from.on("close", () => to.end());
      from.on("data", (bytes) => {
        if (from === client) this.sentBytes += bytes.length;
        const fault = from === upstream && this.onReply;
        if (!fault) return void to.write(bytes);
        this.onReply = undefined;
        fault();
      });
    }
  }
}
