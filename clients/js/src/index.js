// The client for Loam, one durable JSON tree for scripts and programs.

export { Client } from "./client.js";
export { LoamError } from "./errors.js";
export { Decimal } from "./json.js";
export { Mirror } from "./mirror.js";
export { Transaction } from "./transaction.js";
export { Watch } from "./watch.js";

/** @typedef {import("./watch.js").Change} Change */
/** @typedef {import("./keys.js").Duration} Duration */
/** @typedef {import("./find.js").Field} Field */
/** @typedef {import("./find.js").Find} Find */
/** @typedef {import("./keys.js").Key} Key */
/** @typedef {import("./errors.js").Kind} Kind */
/** @typedef {import("./step.js").Lease} Lease */
/** @typedef {import("./operations.js").Lifetime} Lifetime */
/** @typedef {import("./reads.js").Reads} Past */
/** @typedef {import("./tree.js").Policy} Policy */
/** @typedef {import("./transport.js").Settings} Settings */
/** @typedef {import("./reads.js").Stat} Stat */
/** @typedef {import("./client.js").Token} Token */
/** @typedef {import("./watch.js").WatchEvent} WatchEvent */
/** @typedef {import("./keys.js").When} When */
/** @typedef {import("./find.js").Where} Where */
