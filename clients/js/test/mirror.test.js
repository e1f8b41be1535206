import assert from "node:assert/strict";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { LoamError } from "../src/index.js";
import { CLIENTS, dice, FaultyProxy, randomWrite, setUp, until } from "./support.js";

/** @param {unknown} failure */
const passOverRefusal = (failure) => assert.ok(failure instanceof LoamError, String(failure));

/**
 * Makes one of the writes that a transaction lacks.
 * @param {import("../src/index.js").Client} db
 * @param {string} top
 * @param {(bound: number) => number} roll
 */
async function rewindOrQueue(db, top, roll) {
  const key = [top, "a", "a"].slice(0, 1 + roll(3));
  const list = [top, "a"];
  const writes = [
    () => db.undo(key),
    async () => db.revert(key, ((await db.stat(top))?.revision ?? 1) - roll(8)),
    () => db.appendDelayed(list, roll(3), "1h"),
    () => db.claim(list, () => {}, { wait: 0 }),
    () => db.claim(list, () => db.undo([]), { wait: 0, attempts: 1 + roll(2) }),
    () => db.retryFailed(list),
  ];
  await writes[roll(writes.length)]();
}

for (const [name, connect] of Object.entries(CLIENTS)) {
  test(`mirrors follow random writes through lost connections on ${name}`, async (t) => {
    const { db, top } = setUp(t);
    const proxy = await FaultyProxy.start(t);
    const roll = dice(name.length);
    const keys = [[top], [top, "a"], [top, "a", "-1"]];
    const mirrors = await Promise.all(keys.map((key) => connect({ url: proxy.url }).mirror(key)));
    t.after(() => mirrors.map((mirror) => mirror.close()));
    /** @type {[unknown, unknown][]} */
    const handedOut = [];
    mirrors[0].subscribe((value) => handedOut.push([value, structuredClone(value)]));

    for (let round = 0; round < 60; round++) {
      if (round % 20 === 10) proxy.cut();
      for (let i = 0; i < 4; i++) await randomWrite(db, top, roll).catch(passOverRefusal);
      await rewindOrQueue(db, top, roll).catch(passOverRefusal);
      await db
        .update((tx) => Promise.all([randomWrite(tx, top, roll), randomWrite(tx, top, roll)]))
        .catch(passOverRefusal);
      for (const [i, key] of keys.entries()) {
        await until(async () => isDeepStrictEqual(await db.get(key), mirrors[i].value));
      }
    }
    assert.ok(handedOut.length > 10);
    for (const [value, copy] of handedOut) assert.deepEqual(value, copy);
  });
}

test("what has not changed keeps its identity", async (t) => {
  const { db, top } = setUp(t);
  await db.set(top, { same: [1], other: 1 });
  const mirror = await db.mirror(top);
  t.after(() => mirror.close());
  const before = mirror.value;

  await db.increment([top, "other"]);
  await until(() => mirror.value !== before);

  assert.equal(mirror.value.same, before.same);
  assert.equal(mirror.revision, (await db.stat(top))?.revision);
});

test("a mirror says when it is cut off, and catches up after a gap", async (t) => {
  const { db, top } = setUp(t);
  const proxy = await FaultyProxy.start(t);
  await db.set(top, { old: 1 });
  const mirror = await CLIENTS.sockets({ url: proxy.url }).mirror(top);
  t.after(() => mirror.close());
  const { revision } = mirror;

  proxy.goDown();
  await until(() => !mirror.isLive);
  await db.set(top, { secret: 2 });
  await db.set(top, { new: 3 });
  await db.forget(top);
  for await (const event of await db.watch(top, { after: revision })) {
    assert.ok(event.isGap);
    break;
  }
  assert.deepEqual(mirror.value, { old: 1 });
  proxy.isDown = false;

  await until(() => mirror.isLive && isDeepStrictEqual(mirror.value, { new: 3 }));
});

test("a mirror goes on with a new token, although fetching one fails for a while", async (t) => {
  const { db, top } = setUp(t);
  const [old, next] = [await db.createToken(top), await db.createToken(top)];
  t.after(() => db.revokeToken(next.id));
  let askedCount = 0;
  const token = async () => {
    if (askedCount++ === 1) throw new TypeError("Failed to fetch");
    return askedCount === 1 ? old.secret : next.secret;
  };
  const mirror = await CLIENTS.fetch({ token }).mirror(top);
  t.after(() => mirror.close());

  await db.revokeToken(old.id);
  await db.set(top, 1);

  await until(() => mirror.value === 1 || mirror.error);
  assert.equal(mirror.error, undefined);
});

test("a mirror whose token is revoked ends with an error, and tells its listeners", async (t) => {
  const { db, top } = setUp(t);
  const { id, secret } = await db.createToken(top);
  const mirror = await CLIENTS.fetch({ token: secret }).mirror(top);
  t.after(() => mirror.close());
  /** @type {unknown} */
  let told;
  mirror.subscribe(() => (told = mirror.error));

  await db.revokeToken(id);
  await until(() => told);
  assert.ok(told instanceof LoamError && told.kind === "denied" && !mirror.isLive);
});
