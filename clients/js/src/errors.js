// One error class, whose kind says what went wrong.

/**
 * @typedef {"invalid" | "wrong_type" | "limit" | "missing" | "condition_failed" | "conflict"
 *   | "denied" | "busy" | "lock_lost" | "timed_out" | "outcome_unknown" | "damaged"
 *   | "duplicate" | "unavailable" | "internal"} Kind
 */

/** A failure or a refusal. Nothing was changed, unless its kind is outcome_unknown or internal. */
export class LoamError extends Error {
  /**
   * @param {Kind} kind
   * @param {string} message
   * @param {number} [status]
   */
  constructor(kind, message, status = 0) {
    super(message);
    this.name = "LoamError";
    /** @readonly */
    this.kind = kind;
    /**
     * The reply's HTTP status, or 0 if the error is not a server's.
     * @readonly
     */
    this.status = status;
  }
}

/** @param {string} message */
export const invalid = (message) => new LoamError("invalid", message);

/**
 * @param {unknown} failure
 * @param {Kind[]} kinds
 */
export const hasKind = (failure, ...kinds) =>
  failure instanceof LoamError && kinds.includes(failure.kind);

/**
 * Returns a handler for a promise's catch, which gives the result in place of one kind of error.
 * @template T
 * @param {Kind} kind
 * @param {T} result
 * @returns {(failure: unknown) => T}
 */
export const recover = (kind, result) => (failure) => {
  if (!hasKind(failure, kind)) throw failure;
  return result;
};

/**
 * Returns the error that a reply stands for, which may come from a proxy and not from Loam.
 * @param {number} status
 * @param {string} body
 */
export function fromProblem(status, body) {
  try {
    const { kind, detail, status: own = status } = JSON.parse(body);
    if (detail === "there is no such route") {
      // This must not pass for a missing key.
      return new LoamError("invalid", `${detail}; check the URL and the server's version`, own);
    }
    if (typeof kind === "string" && typeof detail === "string") {
      return new LoamError(/** @type {Kind} */ (kind), detail, own);
    }
  } catch {
    // It is no problem document.
  }
  const message = `HTTP ${status} from something that is not a Loam server; check the URL`;
  return new LoamError(status >= 500 ? "outcome_unknown" : "invalid", message, status);
}
