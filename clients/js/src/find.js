// Finding among an object's members or a list's items, with tests that are built from parts.

import { invalid } from "./errors.js";
import { Decimal, stringify } from "./json.js";
import { names } from "./keys.js";
import { known } from "./options.js";

/**
 * A dotted path inside a member, such as "owner.city" or "tags.0"; "." for its own value; or
 * ":name", ":modified", ":expires" or ":bytes". An array holds exact names, whatever is in them.
 * @typedef {string | readonly (string | number)[]} Field
 */

/**
 * It is only ever compared, so it may be a user's input.
 * @typedef {string | number | bigint | Decimal | boolean | Date | null} Operand
 */

/**
 * @typedef {readonly [Field, "=" | "!=" | "<" | "<=" | ">" | ">=", Operand]
 *   | readonly [Field, "matches", string]
 *   | readonly [Field, "present" | "absent"]} Where
 */

/**
 * @typedef {object} Find
 * @property {readonly Where[]} [where] the tests, all of which must hold
 * @property {Field} [sort]
 * @property {boolean} [reverse]
 * @property {string} [prefix] with which the names start
 * @property {string} [after] a name, in the find's order
 * @property {string} [before]
 * @property {number} [limit]
 * @property {string | null} [cursor] the `next` of the page before
 * @property {readonly Field[]} [fields] makes each value an object of only these
 */

/**
 * @template [T=any]
 * @typedef {object} Page
 * @property {{name: string, value: T}[]} members An item's name is its index.
 * @property {string | null} next the cursor of the next page, if the limit has left matches out
 */

const SIGNS = ["=", "!=", "<", "<=", ">", ">="];
const PARTS = /** @type {const} */ (["prefix", "after", "before", "limit", "cursor", "fields"]);

/** @param {Field} field */
export function fieldText(field) {
  if (field === "") throw invalid('a field cannot be empty; write "." for the own value');
  if (typeof field === "string") {
    return field.replace(/(\\.)|[\\,=!<>~ ]/gs, (sign, escaped) => escaped ?? `\\${sign}`);
  }
  const steps = names(field).map((name) => name.replace(/[\\.,:=!<>~ ]/g, "\\$&"));
  if (steps.includes("")) throw invalid("a field cannot go through an empty name");
  return steps.join(".") || ".";
}

/** @param {Where} test */
function testText(test) {
  const [field, relation, operand] = /** @type {any[]} */ (Array.isArray(test) ? test : []);
  if (relation === "present") return fieldText(field);
  if (relation === "absent") return `!${fieldText(field)}`;
  if (relation !== "matches" && !SIGNS.includes(relation)) {
    const relations = [...SIGNS, "matches", "present", "absent"].join(" ");
    throw invalid(`where takes an array of tests such as ["size", ">", 10], with ${relations}`);
  }
  const text = printed(operand);
  if ((relation === "<" || relation === ">") && text.startsWith("=")) {
    throw invalid(`${relation} cannot take text that starts with =; use ${relation}= instead`);
  }
  return fieldText(field) + (relation === "matches" ? "~" : relation) + text;
}

/** @param {unknown} operand */
function printed(operand) {
  if (typeof operand === "string") return operand;
  if (operand instanceof Date) return operand.toISOString();
  const isScalar = operand === null || ["number", "bigint", "boolean"].includes(typeof operand);
  if (isScalar || operand instanceof Decimal) return stringify(operand);
  throw invalid("a test compares with a string, a number, a boolean, a Date or null");
}

/**
 * Returns a find as the HTTP API spells it.
 * @param {Find} find
 */
export function selection(find) {
  const {
    where = [],
    sort,
    cursor,
    fields = [],
  } = known(find, "where", "sort", "reverse", ...PARTS);
  if (!Array.isArray(where) || !Array.isArray(fields)) throw invalid("where and fields are arrays");
  return {
    ...find,
    where: where.map(testText),
    sort: sort === undefined ? undefined : fieldText(sort),
    cursor: cursor ?? undefined,
    fields: fields.map(fieldText),
  };
}
