import assert from "node:assert/strict";
import { test } from "node:test";
import { Decimal } from "../src/index.js";
import { ReplyParser } from "../src/node/reply-parser.js";
import { CLIENTS, dice, setUp } from "./support.js";

/**
 * @param {(bound: number) => number} roll
 * @param {number} depth
 * @returns {unknown}
 */
function randomValue(roll, depth) {
  const numbers = [roll(1e9) / 7, 2n ** 90n + BigInt(roll(9)), roll(99) * 1e20, 2 ** -1070];
  const texts = ["AP8=", "é\n\\", '"12345678901234567890\\"', "\ufeff"];
  const scalars = [null, true, Uint8Array.of(roll(256)), ...numbers, ...texts];
  if (depth === 0) return scalars[roll(scalars.length)];
  const members = Array.from({ length: roll(3) }, () => randomValue(roll, roll(depth)));
  const names = ["$bytes", "$$bytes", "", "😀", "__proto__"];
  return roll(2) ? members : Object.fromEntries(members.map((each) => [names[roll(5)], each]));
}

for (const [name, connect] of Object.entries(CLIENTS)) {
  test(`values come back exactly on ${name}`, async (t) => {
    const { top } = setUp(t);
    const roll = dice(5);
    const values = [
      ...[2 ** 53 - 1, 2 ** 53, 2n ** 53n + 1n, new Decimal("0.10000000000000000001")],
      ...[new Decimal("1e999"), { $bytes: "AP8=" }, { $bytes: "AP9=" }, "😀".repeat(300_000)],
      ...Array.from({ length: 300 }, () => randomValue(roll, 4)),
    ];
    await connect().set(top, values);
    assert.deepEqual(await connect().get(top), values);
  });
}

test("a number is a number if that has the same value, unless parseNumber says otherwise", async (t) => {
  const { db, top } = setUp(t);
  const texts = ["1.10", "1.0", "1E+2", "0.500000000000000000000"];
  const revision = 1_799_099_114_575_001;
  await db.set(top, [revision, ...texts.map((text) => new Decimal(text))]);

  assert.deepEqual(await db.get(top), [revision, 1.1, 1, 100, 0.5]);
  assert.deepEqual(await CLIENTS.sockets({ parseNumber: String }).get(top), [revision, ...texts]);
});

test("bad input is refused and loses nothing", async (t) => {
  const { db, top } = setUp(t);
  /** @type {any} */
  const untyped = db;
  await db.set(top, "kept");
  /** @type {unknown[]} */
  const cycle = [];
  cycle.push(cycle);

  for (const value of [undefined, [undefined], NaN, new Date(), new Map(), () => {}, "\ud800"]) {
    await assert.rejects(db.set(top, value), { kind: "invalid" });
  }
  for (const value of [cycle, "é".repeat(17 << 20)]) {
    await assert.rejects(db.set(top, value), { kind: "limit" });
  }
  await assert.rejects(untyped.delete([top, undefined]), { kind: "invalid" });
  await assert.rejects(untyped.delete(), { kind: "invalid" });
  await assert.rejects(untyped.set(top, 1, { tll: "5m" }), /tll is unknown/);
  await assert.rejects(untyped.set(top, "name", 1), /options are an object/);
  await assert.rejects(
    untyped.once(top, async function* () {}),
    /generator/,
  );
  await assert.rejects(
    db.apply(top, () => undefined),
    /cannot store undefined/,
  );
  assert.equal(await db.get(top), "kept");
});

test("every framing of a reply is read, in pieces of every size", () => {
  const ok = "HTTP/1.1 200 OK\r\n";
  const chunks = "2;x=y\r\nhe\r\n03\r\nllo\r\n0\r\nA: b\r\n\r\n";
  /** @type {[string, string, boolean][]} */
  const replies = [
    [`${ok}content-LENGTH:2\r\n\r\né`, "é", true],
    ["HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 204 No Content\r\n\r\n", "", true],
    [`${ok}Transfer-Encoding: chunked\r\n\r\n${chunks}`, "hello", true],
    [`${ok}Connection: Close\r\nContent-Length: 5\r\n\r\nhello`, "hello", false],
    ["HTTP/1.0 200 OK\r\n\r\nhello", "hello", false],
  ];
  for (const [text, ...expected] of replies) {
    const bytes = Buffer.from(text);
    for (let size = 1; size <= bytes.length; size++) {
      const parser = new ReplyParser();
      let reply;
      for (let at = 0; at < bytes.length; at += size) {
        assert.equal(reply, undefined);
        reply = parser.add(bytes.subarray(at, at + size));
      }
      reply ??= parser.end();
      assert.deepEqual([reply.text, reply.staysOpen], expected);
    }
  }
  const cutOff = new ReplyParser();
  cutOff.add(Buffer.from(`${ok}Content-Length: 3\r\n\r\n12`));
  assert.throws(() => cutOff.end(), /closed/);
});
