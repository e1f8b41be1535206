// The client. Its calls come from a chain of classes, each of which adds one subject.

import { recover } from "./errors.js";
import { durationText, names, optionalDate, target } from "./keys.js";
import { known } from "./options.js";
import { Reports } from "./reports.js";
import { Transport } from "./transport.js";

/** @import { Http } from "./http.js" */
/** @import { Duration, Key } from "./keys.js" */
/** @import { Settings } from "./transport.js" */

/**
 * @typedef {object} Token
 * @property {string} id by which it is listed and revoked
 * @property {string[]} key the subtree that it opens
 * @property {string} [name] who holds it, as history and the audit log show
 * @property {boolean} readOnly
 * @property {boolean} metricsOnly
 * @property {Date} created
 * @property {Date} [expires]
 */

/**
 * @param {any} fields
 * @returns {Token}
 */
function toToken({ id, key, name, read_only, metrics_only, created, expires }) {
  return {
    ...{ id, key, name: name || undefined, readOnly: read_only, metricsOnly: !!metrics_only },
    created: new Date(created),
    expires: optionalDate(expires),
  };
}

/** A store behind its server or its cluster. It connects when it is first used. */
export class Client extends Reports {
  /**
   * @param {Settings} [settings]
   * @param {Http} [http] the way to reach servers; fetch by default
   */
  constructor(settings = {}, http = undefined) {
    super(new Transport(known(settings, "url", "token", "timeout", "parseNumber"), http));
  }

  /**
   * Creates a token for a subtree, or with [] for the whole tree. Only this result has its secret.
   * @param {Key} key
   * @param {{name?: string, ttl?: Duration, readOnly?: boolean, metricsOnly?: boolean}} [options]
   * @returns {Promise<Token & {secret: string}>}
   */
  async createToken(key, options = {}) {
    const { name, ttl, readOnly, metricsOnly } = known(
      options,
      "name",
      "ttl",
      "readOnly",
      "metricsOnly",
    );
    const limits = { key: names(key), read_only: readOnly, metrics_only: metricsOnly };
    const body = { ...limits, name, ttl: durationText(ttl) };
    const created = await this.transport.call("POST", "/v1/tokens", "repeatable", body);
    return { ...toToken(created), secret: created.token };
  }

  /**
   * Returns the tokens at or beneath a key.
   * @param {Key} [key]
   * @returns {Promise<Token[]>}
   */
  async tokens(key = []) {
    const where = target("/v1/tokens", [], { key: names(key) });
    return (await this.transport.call("GET", where, "read")).map(toToken);
  }

  /**
   * Ends a token, and returns whether there was one.
   * @param {string} id
   */
  async revokeToken(id) {
    const removal = this.transport.call("DELETE", target("/v1/tokens", [], { id }), "write");
    return removal.then(() => true, recover("missing", false));
  }

  /** Closes the idle connections. Watches and mirrors are closed on their own. */
  close() {
    this.transport.close();
  }
}
