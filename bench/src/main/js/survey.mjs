// The Node column of the survey: survey.mjs URL KEYS SECONDS ROW...

import { randomInt, randomUUID } from "node:crypto";
import { Client } from "../../../../clients/js/src/node/index.js";

const [url, keysWord, seconds, ...rows] = process.argv.slice(2);
const keys = Number(keysWord);
const db = new Client({ url, token: "" });

const leaf = (number) => `k${String(number).padStart(7, "0")}`;
const name = (skew = 1) => leaf(Math.floor(keys * Math.random() ** skew));
const work = () => "";

const DEEP = Array(50).fill("deep");
const LARGE = "x".repeat(1_000_000);
const IMPORTED = Object.fromEntries(
  Array.from({ length: 10_000 }, (_, i) => [leaf(i), "x".repeat(100)]),
);

const CALLS = {
  GET: () => db.get(["kv", name()]),
  SET: () => db.set(["kv", name()], "x"),
  SKEWED: () => (Math.random() < 0.1 ? db.set(["kv", name(8)], "x") : db.get(["kv", name(8)])),
  GET_DEEP: () => db.get(DEEP),
  SET_DEEP: () => db.set(DEEP, "bottom"),
  APPEND: () => db.append("list", "x"),
  POP: () => (Math.random() < 0.5 ? db.pop("list") : db.append("list", "x")),
  REFERENCE: () => db.query(["pointer"]),
  KEYS: () => db.keys("some"),
  SEARCH: () => db.query(["some", "@", "absent"]),
  PRINT: () => db.get("some"),
  GET_LARGE: () => db.get("large"),
  SET_LARGE: () => db.set("large", LARGE),
  SET_TTL: () => db.set(["brief", randomUUID()], "x", { ttl: "1s" }),
  EXPIRE: () => db.expire("session", { ttl: "1h" }),
  ITEM: () => db.get(["list", randomInt(keys / 20)]),
  FIND_SCAN: () => db.find("some", { where: [[".", "=", "absent"]] }),
  FIND_LAST: () => db.find("kv", { prefix: "k", reverse: true, limit: 10 }),
  FIND_TOP: () => db.find("records", { sort: "size", reverse: true, limit: 10 }),
  SET_INDEXED: () => db.set(["records", leaf(randomInt(keys / 10)), "size"], randomInt(2 ** 31)),
  HISTORY: () => db.history("kv", { limit: 10 }),
  AT: () => db.at(50).get("past"),
  UNDO: () => db.delete("kv").then(() => db.undo("kv")),
  MOVE: () => db.move("list", "moved").then(() => db.move("moved", "list")),
  COPY: () => db.copy("some", "copy", { replace: true }),
  TRANSACTION: () =>
    db.update(async (tx) => tx.set("counter", ((await tx.get("counter")) ?? 0) + 1)),
  WATCH: () => db.set("watched", 0),
  PUBLISH: () => db.publish("news", "x"),
  LISTEN: () => db.publish("news", "x"),
  LOCK: () => db.lock("lock", work),
  ONCE: () => db.once(["once", randomUUID()], work),
  EVERY: () => db.every("every", "1h", work),
  SCHEDULE: () => db.schedule("cron", "0 0 29 2 *", work),
  STATUS: () => db.status("every"),
  CACHE: () => db.cached("cache", "1h", work),
  CLAIM: () => db.append("queue", "x").then(() => db.claim("queue", work)),
  IMPORT: () => db.merge("imported", IMPORTED),
};

const WATCHES = { WATCH: () => db.watch("watched"), LISTEN: () => db.listen("news") };

async function micros(call) {
  const started = performance.now();
  let count = 0;
  for (; count === 0 || performance.now() - started < seconds * 1000; count++) {
    await call();
  }
  return ((performance.now() - started) / count) * 1000;
}

async function microsUntilSeen(call, watch) {
  const events = watch[Symbol.asyncIterator]();
  try {
    return await micros(() => call().then(() => events.next()));
  } finally {
    await events.return();
  }
}

for (const [row, call] of Object.entries(CALLS)) {
  if (rows.includes(row)) {
    const watch = await WATCHES[row]?.();
    console.log(row, await (watch ? microsUntilSeen(call, watch) : micros(call)));
  }
}
process.exit();
