// A misspelt option must not be passed over: { tll: "5m" } would keep a value for ever.

import { invalid } from "./errors.js";

/**
 * Returns the options, if they have no other names than these.
 * @template {object} T
 * @param {T} options
 * @param {(keyof T & string)[]} allowed
 */
export function known(options, ...allowed) {
  const expected = () => `the options are an object with any of ${allowed.join(", ")}`;
  if (typeof options !== "object" || options === null) throw invalid(expected());
  for (const name of Object.keys(options)) {
    if (!allowed.some((each) => each === name)) throw invalid(`${name} is unknown; ${expected()}`);
  }
  return options;
}

/**
 * Refuses what is no function, or would do its work after the lease or the transaction around it.
 * @param {unknown} work
 */
export function checkFunction(work) {
  if (typeof work !== "function") throw invalid("a function is needed; pass it uncalled");
  if (work.constructor.name.endsWith("GeneratorFunction")) {
    throw invalid("a generator only prepares its work; pass a plain or an async function");
  }
}
