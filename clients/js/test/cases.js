// Runs the shared cases until its input ends: node test/cases.js sockets|fetch

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { isPlain, parse } from "../src/json.js";
import { CLIENTS, until } from "./support.js";

/** @typedef {Record<string, any>} Line */

const NO_ARGUMENTS = "call key gives has fails body outside remember returns throws runs item";
/** The arguments that stand before the options, in their order. */
const POSITIONAL =
  "revision value values by target to keep start stop starts period cron delay id when";
const TAKE_WORK = "update transaction lock rate hold once cached every schedule claim";

/** @param {string} name */
const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
/** @param {string} name */
const snakeCase = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/**
 * Returns the parts of a result that a shape has.
 * @type {(actual: any, shape: any) => any}
 */
function only(actual, shape) {
  if (isPlain(actual) && isPlain(shape)) {
    const parts = Object.keys(shape).map((name) => [name, only(actual[name] ?? null, shape[name])]);
    return Object.fromEntries(parts);
  }
  const areAlike = Array.isArray(actual) && Array.isArray(shape) && actual.length === shape.length;
  return areAlike ? actual.map((item, i) => only(item, shape[i])) : actual;
}

/**
 * @param {import("../src/index.js").Watch} watch
 * @param {number} count
 */
async function changes(watch, count) {
  const seen = [];
  while (seen.length < count) {
    const { value: event } = await watch.next();
    assert.ok(event && !event.isGap);
    seen.push(...event.changes.map(({ op, key, value }) => [op, key, value]));
  }
  return seen;
}

class Case {
  top = `case-${randomUUID()}`;
  /** @type {unknown} */
  remembered;
  runCount = 0;

  /**
   * @param {Line[]} lines
   * @param {any} on
   */
  async run(lines, on) {
    for (let i = 0; i < lines.length; i += 1 + (lines[i].body ?? 0)) {
      const line = lines[i];
      const body = lines.slice(i + 1, i + 1 + (line.body ?? 0));
      this.runCount = 0;
      await this.call(line, body, line.outside ? other : on).then(
        (result) => this.check(line, this.plain(result)),
        (failure) => {
          const kind = failure.message === "on purpose" ? "thrown" : failure.kind;
          if (!line.fails || kind !== line.fails) throw failure;
        },
      );
      assert.equal(this.runCount, line.runs ?? this.runCount);
    }
  }

  /**
   * @param {Line} line
   * @param {any} result
   */
  check(line, result) {
    assert.equal(line.fails, undefined);
    if ("gives" in line) assert.deepEqual(result, line.gives);
    if ("has" in line) assert.deepEqual(only(result, line.has), line.has);
    if (line.remember) this.remembered = result[line.remember];
  }

  /**
   * @param {Line} line
   * @param {Line[]} body
   * @param {any} on
   */
  async call(line, body, on) {
    const work = async (/** @type {unknown} */ given = undefined) => {
      this.runCount++;
      if ("item" in line) assert.deepEqual(given, line.item);
      await this.run(body, ["update", "transaction"].includes(line.call) ? given : on);
      if (line.throws) throw Object.assign(new Error("on purpose"), { name: "RuntimeError" });
      return line.returns;
    };
    const positional = POSITIONAL.split(" ").filter((name) => name in line);
    const taken = [...NO_ARGUMENTS.split(" "), ...positional];
    const named = Object.keys(line).filter((name) => !taken.includes(name));
    const options = named.map((name) => [camelCase(name), this.argument(name, line[name])]);
    const result = await on[line.call === "contains" ? "has" : camelCase(line.call)](
      ...(line.key ? [[this.top, ...line.key]] : []),
      ...positional.map((name) => this.argument(name, line[name])),
      ...(TAKE_WORK.split(" ").includes(line.call) ? [work] : []),
      ...(options.length || line.call === "set_policy" ? [Object.fromEntries(options)] : []),
    );
    if (line.call === "at") return this.run(body, result);
    if (!["watch", "listen"].includes(line.call)) return result;
    await work();
    return changes(result, line.gives.length).finally(() => result.close());
  }

  /**
   * @param {string} name
   * @param {any} value
   */
  argument(name, value) {
    if (name === "to" || name === "target") return [this.top, ...value];
    if (name === "give_up_on") return () => true;
    return value === "REMEMBERED" ? this.remembered : value;
  }

  /**
   * Returns a result as the table writes it.
   * @param {unknown} result
   * @returns {any}
   */
  plain(result) {
    if (Array.isArray(result)) {
      return result.filter((item) => item !== this.top).map((item) => this.plain(item));
    }
    if (!isPlain(result)) return result ?? null;
    const members = Object.entries(result).map(([name, it]) => [snakeCase(name), this.plain(it)]);
    return Object.fromEntries(members);
  }
}

/** @type {{name: string, lines: Line[]}[]} */
const cases = [];
const table = readFileSync(new URL("../../cases.jsonl", import.meta.url), "utf8");
for (const text of table.split("\n").filter(Boolean)) {
  const line = parse(text);
  if (line.case) cases.push({ name: line.case, lines: [] });
  else cases.at(-1)?.lines.push(line);
}

const [db, other] = [1, 2].map(() => CLIENTS[process.argv[2]]({ timeout: "2m" }));
process.stdin.resume();

// One watch and one mirror span all rounds. The watch must see each increment exactly once.
const counter = `count-${randomUUID()}`;
const [watch, mirror] = [await db.watch(counter), await db.mirror(counter)];
let count = 0;
do {
  for (const { name, lines } of cases) {
    await new Case().run(lines, db).catch((cause) => Promise.reject(new Error(name, { cause })));
    assert.equal(await db.increment(counter), ++count);
    assert.deepEqual(await changes(watch, 1), [["put", [counter], count]]);
  }
  await until(() => mirror.value === count);
  console.log(`round ${count / cases.length} passed`);
} while (!process.stdin.readableEnded);
watch.close();
mirror.close();
