// Prints a call's microseconds: clients.mjs loam|redis get|set PORT SECONDS
// NODE_PATH names the directory that holds node-redis.

import { createRequire } from "node:module";
import { Client } from "../../../../clients/js/src/node/index.js";

const NAMES = Array.from({ length: 1000 }, (_, i) => `k${String(i).padStart(4, "0")}`);
const TEXT = "x".repeat(100);
const [store, work, port, seconds] = process.argv.slice(2);

async function connect() {
  if (store === "loam") {
    const db = new Client({ url: `127.0.0.1:${port}` });
    return { get: (name) => db.get(["kv", name]), set: (name) => db.set(["kv", name], TEXT) };
  }
  const redis = createRequire(import.meta.url)("redis");
  const peer = await redis.createClient({ url: `redis://127.0.0.1:${port}` }).connect();
  return { get: (name) => peer.get(`kv:${name}`), set: (name) => peer.set(`kv:${name}`, TEXT) };
}

async function measure(call, millis) {
  const started = performance.now();
  let count = 0;
  for (; performance.now() - started < millis; count++) {
    const result = await call(NAMES[Math.floor(Math.random() * NAMES.length)]);
    if (work === "get" && result !== TEXT) throw new Error(`a key holds ${result}`);
  }
  return ((performance.now() - started) / count) * 1000;
}

const call = (await connect())[work];
await measure(call, seconds * 500);
console.log(await measure(call, seconds * 1000));
process.exit();
