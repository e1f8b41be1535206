// Puts HTTP/1.1 replies together from the bytes of a connection.

/** @import { Reply } from "../http.js" */

const STATUS = /^http\/1\.([01]) (\d{3})/;
const MAX_HEAD_BYTES = 1 << 16;
const NOTHING = Buffer.alloc(0);

/** It takes one reply at a time, and throws if the bytes are no HTTP. */
export class ReplyParser {
  /** @type {"head" | "body" | "chunk size" | "chunk" | "trailer" | "until closed"} */
  #state = "head";
  /** @type {Buffer} */
  #unread = NOTHING;
  #head = "";
  #status = 0;
  #staysOpen = false;
  #leftBytes = 0;
  /** @type {Buffer[]} */
  #pieces = [];

  /**
   * Returns the reply if these bytes complete it.
   * @param {Buffer} bytes
   */
  add(bytes) {
    this.#unread = this.#unread.length ? Buffer.concat([this.#unread, bytes]) : bytes;
    for (;;) {
      if (this.#state === "head") {
        const head = this.#takeThrough("\r\n\r\n");
        if (head === undefined) return undefined;
        this.#begin(head);
      } else if (this.#state === "chunk size" || this.#state === "trailer") {
        const line = this.#takeThrough("\r\n");
        if (line === undefined) return undefined;
        if (this.#state === "trailer" && line === "\r\n") return this.#complete();
        // An empty line ends the chunk before.
        if (this.#state === "chunk size" && line !== "\r\n") this.#beginChunk(line);
      } else {
        const piece = this.#take(this.#leftBytes);
        this.#pieces.push(piece);
        this.#leftBytes -= piece.length;
        if (this.#leftBytes > 0) return undefined;
        if (this.#state === "body") return this.#complete();
        this.#state = "chunk size";
      }
    }
  }

  /** Returns the reply that the end of the connection completes. */
  end() {
    if (this.#state === "until closed") return this.#complete();
    throw new Error("the connection was closed before the reply had ended");
  }

  /** @param {string} head */
  #begin(head) {
    this.#head = head.toLowerCase();
    const [, version, status] = STATUS.exec(this.#head) ?? [];
    if (!status) throw new Error("the reply is not HTTP");
    this.#status = Number(status);
    if (this.#status < 200) return;
    this.#staysOpen = version === "1" && !header(this.#head, "connection")?.includes("close");
    const isEmpty = this.#status === 204 || this.#status === 304;
    const length = isEmpty ? "0" : header(this.#head, "content-length");
    if (!isEmpty && header(this.#head, "transfer-encoding")) {
      this.#state = "chunk size";
    } else if (length !== undefined && /^\d+$/.test(length)) {
      this.#state = "body";
      this.#leftBytes = Number(length);
    } else {
      this.#state = "until closed";
      this.#leftBytes = Infinity;
      this.#staysOpen = false;
    }
  }

  /** @param {string} line */
  #beginChunk(line) {
    if (!/^[0-9a-f]/i.test(line)) throw new Error("the reply's chunks are malformed");
    this.#leftBytes = Number.parseInt(line, 16);
    this.#state = this.#leftBytes ? "chunk" : "trailer";
  }

  /** @returns {Reply & {staysOpen: boolean}} */
  #complete() {
    const head = this.#head;
    const pieces = this.#pieces;
    this.#state = "head";
    this.#pieces = [];
    return {
      status: this.#status,
      header: (name) => header(head, name),
      text: (pieces.length === 1 ? pieces[0] : Buffer.concat(pieces)).toString(),
      staysOpen: this.#staysOpen && this.#unread.length === 0,
    };
  }

  /** @param {number} count */
  #take(count) {
    const bytes = this.#unread;
    this.#unread = count < bytes.length ? bytes.subarray(count) : NOTHING;
    return count < bytes.length ? bytes.subarray(0, count) : bytes;
  }

  /** @param {string} end */
  #takeThrough(end) {
    const bytes = this.#unread;
    const at = bytes.indexOf(end, 0, "latin1");
    if (at < 0 && bytes.length > MAX_HEAD_BYTES) throw new Error("the reply is not HTTP");
    if (at < 0) return undefined;
    this.#unread = bytes.subarray(at + end.length);
    return bytes.toString("latin1", 0, at + end.length);
  }
}

/**
 * Returns a header's value in lower case, which suits all that the client reads.
 * @param {string} head
 * @param {string} name
 */
function header(head, name) {
  const start = head.indexOf(`\r\n${name}:`);
  if (start < 0) return undefined;
  return head.slice(start + name.length + 3, head.indexOf("\r\n", start + 2)).trim();
}
