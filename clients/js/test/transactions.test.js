import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { CLIENTS, dice, FaultyProxy, randomWrite, setUp, until } from "./support.js";

test("concurrent transfers keep their total", async (t) => {
  const { db, top } = setUp(t);
  await db.set(top, { a: 100, b: 0 });
  const transfer = () =>
    db.update(async (tx) => {
      const [a, b] = await Promise.all([tx.get([top, "a"]), tx.get([top, "b"])]);
      assert.equal(a + b, 100);
      await Promise.all([tx.set([top, "a"], a - 1), tx.set([top, "b"], b + 1)]);
    });

  await Promise.all(Array.from({ length: 10 }, transfer));
  assert.deepEqual(await db.get(top), { a: 90, b: 10 });
});

test("a value is stored as it was given, and the transaction ends with its body", async (t) => {
  const { db, top } = setUp(t);
  const leaked = await db.transaction((tx) => {
    const item = { n: 1 };
    void tx.append(top, item);
    item.n = 2;
    return tx;
  });

  await assert.rejects(leaked.set(top, 1), /is over/);
  assert.deepEqual(await db.get(top), [{ n: 1 }]);
});

test("a transaction gives what the same calls give one by one", async (t) => {
  const { db, top } = setUp(t);
  const { top: twin } = setUp(t);
  const roll = dice(3);
  for (let round = 0; round < 25; round++) {
    await db.transaction(async (tx) => {
      for (let i = 0; i < 8; i++) {
        const seed = 1 + roll(1e9);
        const direct = await randomWrite(db, twin, dice(seed), 600_000).catch(() => "refused");
        if (direct === "refused") continue;
        assert.deepEqual(await randomWrite(tx, top, dice(seed), 600_000), direct);
        const names = Array.from({ length: roll(4) }, () => ["a", "__proto__", 0, -1][roll(4)]);
        assert.deepEqual(await tx.get([top, ...names]), await db.get([twin, ...names]));
      }
    });
  }
  assert.deepEqual(await db.get(top), await db.get(twin));
});

test("ten times the reads send ten times the bytes", async (t) => {
  const { db, top } = setUp(t);
  const proxy = await FaultyProxy.start(t);
  const rows = Array.from({ length: 150 }, (_, i) => [2 * i, 2 * i]);
  await db.set([top, "rows"], Object.fromEntries(rows));
  /** @param {number} count */
  async function bytesFor(count) {
    const before = proxy.sentBytes;
    await CLIENTS.sockets({ url: proxy.url })
      .transaction(async (tx) => {
        for (let i = 0; i < count; i++) {
          if (i % 20 === 0) await db.increment([top, "elsewhere"]);
          assert.equal(await tx.get([top, "rows", i]), i % 2 ? undefined : i);
          await tx.set([top, "rows", i], i % 2 ? null : i);
        }
        if (count === 30) throw new RangeError();
      })
      .catch((failure) => assert.ok(failure instanceof RangeError, failure));
    return proxy.sentBytes - before;
  }

  const few = await bytesFor(30);
  assert.ok((await bytesFor(300)) < 15 * few);
});

test("a lock excludes others, and a waiter can give up", async (t) => {
  const { db, top } = setUp(t);
  const first = await db.lock(top, async ({ fence }) => {
    await assert.rejects(
      db.lock(top, () => assert.fail(), { wait: 20 }),
      { kind: "busy" },
    );
    const signal = AbortSignal.timeout(20);
    await assert.rejects(
      db.lock(top, () => assert.fail(), { signal }),
      { name: "TimeoutError" },
    );
    return fence;
  });
  assert.ok((await db.lock(top, ({ fence }) => fence, { wait: 0 })) > first);
});

test("a lease is renewed until its server is out of reach, and then its signal aborts", async (t) => {
  const { db, top } = setUp(t);
  const proxy = await FaultyProxy.start(t);
  const expires = async () => (await db.locks(top))[0]?.expires;
  /** @param {import("../src/index.js").Lease} lease */
  async function work({ signal, check }) {
    const first = await expires();
    await until(async () => (await expires()) !== first);
    check();
    proxy.goDown();
    await once(signal, "abort");
    await until(async () => !(await expires()));
    await db.lock(top, () => {});
    proxy.isDown = false;
  }

  const holder = CLIENTS.sockets({ url: proxy.url });
  await assert.rejects(holder.lock(top, work, { lease: "3s" }), { kind: "lock_lost" });
});

test("a lease that is won after a long wait is fresh", async (t) => {
  const { db, top } = setUp(t);
  await db.appendDelayed(top, "item", 1000);
  assert.ok(await db.claim(top, (_, lease) => lease.check(), { wait: Infinity, lease: 1200 }));
});

test("a worker that is told to stop gives its item back, and waits for no other", async (t) => {
  const { db, top } = setUp(t);
  const stop = new AbortController();
  const options = { signal: stop.signal, attempts: 1, wait: Infinity };
  await db.append([top, "full"], "item");
  const idle = assert.rejects(
    db.claim([top, "empty"], () => {}, options),
    { name: "AbortError" },
  );
  const work = () => {
    stop.abort();
    stop.signal.throwIfAborted();
  };

  await assert.rejects(db.claim([top, "full"], work, options), { name: "AbortError" });
  await idle;
  assert.deepEqual(await db.backlog([top, "full"]), { ready: 1, delayed: 0, failed: 0 });
});

test("a loop outlasts a failure, and ends with its signal", async (t) => {
  const { db, top } = setUp(t);
  const stop = new AbortController();
  /** @type {unknown[]} */
  const errors = [];
  let count = 0;
  const work = () => (++count === 2 ? Promise.reject("second") : count === 4 && stop.abort());
  const onError = (/** @type {unknown} */ failure) => errors.push(failure);

  await db.loop(top, work, { period: 20, backoff: 1, signal: stop.signal, onError });
  assert.deepEqual([count, errors], [4, ["second"]]);
  await assert.rejects(db.loop(top, work, { cron: "nightly" }), { kind: "invalid" });
});

test("waitFor is woken by the value that it accepts", async (t) => {
  const { db, top } = setUp(t);
  const until = async (/** @type {number} */ value) => value === 3 || !(await db.increment(top));
  await db.set(top, 1);
  assert.equal(await db.waitFor(top, { until }), 3);
});

test("work whose result cannot be stored is not repeated", async (t) => {
  const { db, top } = setUp(t);
  await assert.rejects(
    db.once(top, () => new Date()),
    { kind: "invalid" },
  );
  assert.equal(await db.once(top, () => assert.fail()), undefined);
});

test("a step that is aborted while its request is under way keeps nothing", async (t) => {
  const { db, top } = setUp(t);
  for (let i = 0; i < 40; i++) {
    const stop = new AbortController();
    const step = db.lock([top, i], () => {}, { lease: "10m", signal: stop.signal });
    for (let turn = 0; turn < i % 8; turn++) await new Promise((next) => setImmediate(next));
    stop.abort();
    await step.catch((failure) => assert.equal(failure.name, "AbortError"));
  }
  await until(async () => (await db.locks(top)).length === 0);
});
