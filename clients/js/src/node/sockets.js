// HTTP/1.1 on Node's sockets. Node's own clients take several times as long as the server does.

import http from "node:http";
import https from "node:https";
import net from "node:net";
import tls from "node:tls";
import { NetworkFailure } from "../http.js";
import { ReplyParser } from "./reply-parser.js";

/** @import { Http, Message, OpenReply, Reply } from "../http.js" */

/** It keeps a Promise.all of thousands of calls from opening a connection for each. */
const MAX_REQUESTS_AT_ONCE = 64;
/** All connections share it, so what they read is copied out at once. */
const READ_BUFFER = Buffer.allocUnsafe(1 << 16);

/**
 * @typedef {object} Call
 * @property {Message} message
 * @property {(reply: Reply) => void} resolve
 * @property {(failure: NetworkFailure) => void} reject
 * @property {Call} [next] the call behind it in line
 */

/** The Http that Node gets. */
export class SocketHttp {
  /** @type {Map<string, Pool>} */
  #pools = new Map();
  #ca;

  /** @param {string | Buffer | undefined} ca the certificates to trust, in place of Node's */
  constructor(ca) {
    this.#ca = ca;
  }

  /** @type {Http["send"]} */
  send(server, message) {
    const pool = this.#pools.get(server) ?? new Pool(new URL(server), this.#ca);
    this.#pools.set(server, pool);
    return new Promise((resolve, reject) => pool.add({ message, resolve, reject }));
  }

  /**
   * A stream's start is not worth hurrying, so Node's own client opens it.
   * @type {Http["open"]}
   */
  open(server, { method, target, headers, silenceMillis, waitMillis, signal }) {
    const url = new URL(server);
    const path = prefixOf(url) + target;
    const options = { method, path, headers, signal, agent: false, ca: this.#ca };
    const request = (url.protocol === "https:" ? https : http).request(url, options);
    request.setTimeout(silenceMillis, () => request.destroy(new Error("timed out")));
    return new Promise((resolve, reject) => {
      request.on("error", (failure) => reject(new NetworkFailure(failure, "unanswered")));
      request.on("response", (response) => {
        request.setTimeout(silenceMillis + waitMillis);
        resolve(opened(response));
      });
      request.end();
    });
  }

  close() {
    for (const pool of this.#pools.values()) pool.close();
  }
}

/** @param {URL} url */
const prefixOf = (url) => (url.pathname === "/" ? "" : url.pathname);

/**
 * @param {http.IncomingMessage} response
 * @returns {OpenReply}
 */
function opened(response) {
  async function* chunks() {
    try {
      yield* response.setEncoding("utf8");
    } catch (failure) {
      throw new NetworkFailure(failure, "unanswered");
    }
  }
  const header = (/** @type {string} */ name) => response.headers[name]?.toString();
  return { status: response.statusCode ?? 0, header, chunks: chunks() };
}

/**
 * A call that waits on purpose must neither queue, nor hold up others.
 * @param {Call} call
 */
const isLong = (call) => call.message.waitMillis > 0;

/** The connections to one server, and the calls that wait for one. */
class Pool {
  /** @type {Connection[]} */
  #idle = [];
  #busyCount = 0;
  /** @type {Call | undefined} */
  #first;
  /** @type {Call | undefined} */
  #last;

  /**
   * @param {URL} url
   * @param {string | Buffer | undefined} ca
   */
  constructor(url, ca) {
    this.url = url;
    this.ca = ca;
    this.prefix = prefixOf(url);
    this.hostLine = ` HTTP/1.1\r\nHost: ${url.host}\r\n`;
  }

  /** @param {Call} call */
  add(call) {
    if (isLong(call) || this.#busyCount < MAX_REQUESTS_AT_ONCE) {
      this.#start(call);
    } else if (this.#first && this.#last) {
      this.#last = this.#last.next = call;
    } else {
      this.#last = this.#first = call;
    }
  }

  /**
   * Hears that a call is over, with its reply or with a failure.
   * @param {Connection} connection
   * @param {Call} call
   * @param {NetworkFailure} [failure]
   */
  ended(connection, call, failure) {
    if (connection.isOpen) this.#idle.push(connection);
    if (isLong(call)) return;
    this.#busyCount--;
    const next = this.#first;
    if (failure && !call.message.signal?.aborted) {
      // They would fail in the same way, but only a few at a time.
      for (; this.#first; this.#first = this.#first.next) {
        this.#first.reject(new NetworkFailure(failure.cause, "unsent"));
      }
    } else if (next) {
      this.#first = next.next;
      this.#start(next);
    }
  }

  close() {
    for (const connection of this.#idle.splice(0)) connection.close();
  }

  /** @param {Call} call */
  #start(call) {
    let connection = this.#idle.pop();
    while (connection && !connection.isOpen) connection = this.#idle.pop();
    if (!isLong(call)) this.#busyCount++;
    (connection ?? new Connection(this)).start(call);
  }
}

/** It carries one call at a time, and does not keep the process alive while it has none. */
class Connection {
  #pool;
  #socket;
  #parser = new ReplyParser();
  #isConnected = false;
  /** @type {Call | undefined} */
  #call;
  #onAbort = () => this.#fail("aborted");

  /** @param {Pool} pool */
  constructor(pool) {
    const { protocol, hostname, port: given } = pool.url;
    const isSecure = protocol === "https:";
    const host = hostname.replace(/^\[|\]$/g, "");
    const port = Number(given || (isSecure ? 443 : 80));
    const servername = net.isIP(host) ? undefined : host;
    this.#pool = pool;
    // This spares each reply a stream's events, and a new buffer of the largest size.
    const callback = (/** @type {number} */ count) => {
      this.#receive(Buffer.from(READ_BUFFER.subarray(0, count)));
      return true;
    };
    const options = { host, port, onread: { buffer: READ_BUFFER, callback } };
    this.#socket = isSecure
      ? tls.connect({ ...options, servername, ca: pool.ca })
      : net.connect(options);
    this.#socket
      .setNoDelay()
      .once(isSecure ? "secureConnect" : "connect", () => {
        this.#isConnected = true;
        if (this.#call) this.#write(this.#call.message);
      })
      .on("end", () => this.#receive(undefined))
      // After a pause of this process, timers fire before the reply that came meanwhile is read.
      .on("timeout", () => this.#failUnlessHeardFrom(this.#socket.bytesRead))
      .on("error", (failure) => this.#fail(failure));
  }

  get isOpen() {
    return !this.#socket.destroyed;
  }

  /** @param {Call} call */
  start(call) {
    const { signal } = call.message;
    const silenceMillis = call.message.silenceMillis + call.message.waitMillis;
    this.#call = call;
    this.#socket.ref();
    if (this.#socket.timeout !== silenceMillis) this.#socket.setTimeout(silenceMillis);
    signal?.addEventListener("abort", this.#onAbort);
    if (signal?.aborted) queueMicrotask(this.#onAbort);
    else if (this.#isConnected) this.#write(call.message);
  }

  close() {
    this.#socket.destroy();
  }

  /** @param {Message} message */
  #write({ method, target, headers, body = "" }) {
    let head = `${method} ${this.#pool.prefix}${target}${this.#pool.hostLine}`;
    for (const name in headers) head += `${name}: ${headers[name]}\r\n`;
    if (method !== "GET") head += `Content-Length: ${Buffer.byteLength(body)}\r\n`;
    this.#socket.write(`${head}\r\n${body}`);
  }

  /** @param {Buffer | undefined} bytes nothing at the end */
  #receive(bytes) {
    if (!this.#call) return this.close();
    try {
      const reply = bytes ? this.#parser.add(bytes) : this.#parser.end();
      if (!reply) return;
      if (!reply.staysOpen) this.close();
      this.#finish(undefined)?.resolve(reply);
    } catch (failure) {
      this.#fail(failure);
    }
  }

  /** @param {number} bytesRead */
  #failUnlessHeardFrom(bytesRead) {
    const call = this.#call;
    setImmediate(() => {
      if (call === this.#call && bytesRead === this.#socket.bytesRead) this.#fail("timed out");
    });
  }

  /** @param {unknown} cause */
  #fail(cause) {
    this.close();
    // A host name with several addresses fails with one error for each.
    const first = cause instanceof AggregateError ? cause.errors[0] : cause;
    const failure = new NetworkFailure(first, this.#isConnected ? "unanswered" : "unsent");
    this.#finish(failure)?.reject(failure);
  }

  /** @param {NetworkFailure | undefined} failure */
  #finish(failure) {
    const call = this.#call;
    if (!call) return undefined;
    this.#call = undefined;
    this.#socket.unref();
    call.message.signal?.removeEventListener("abort", this.#onAbort);
    this.#pool.ended(this, call, failure);
    return call;
  }
}
