import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "../src/node/index.js";
import { CLIENTS, FaultyProxy, SERVER, setUp, until } from "./support.js";

for (const [name, connect] of Object.entries(CLIENTS)) {
  test(`a write whose reply is lost applies once elsewhere on ${name}`, async (t) => {
    const { top } = setUp(t);
    const proxy = await FaultyProxy.start(t);
    proxy.onReply = () => proxy.goDown();
    const db = connect({ url: [proxy.url, SERVER] });

    assert.deepEqual([await db.increment(top), await db.increment(top)], [1, 2]);
    assert.ok(proxy.isDown);
  });

  test(`a silent server leaves a write in doubt, and no read, on ${name}`, async (t) => {
    const { top } = setUp(t);
    const proxy = await FaultyProxy.start(t);
    const db = connect({ url: proxy.url, timeout: 300 });
    const swallow = () => (proxy.onReply = swallow);
    swallow();

    await assert.rejects(db.increment(top), { kind: "outcome_unknown" });
    await assert.rejects(db.get(top), { kind: "unavailable", message: /timed out/ });
  });

  test(`a watch resumes where it was cut off on ${name}`, async (t) => {
    const { db, top } = setUp(t);
    const proxy = await FaultyProxy.start(t);
    /** @type {boolean[]} */
    const states = [];
    const onStatus = (/** @type {boolean} */ isLive) => states.push(isLive);
    const watch = await connect({ url: proxy.url }).watch(top, { onStatus });
    for (const value of [1, 2]) {
      proxy.cut();
      await db.set(top, value);
      assert.deepEqual((await watch.next()).value?.changes, [{ op: "put", key: [top], value }]);
    }
    const waiting = watch.next();
    watch.close();
    assert.ok((await waiting).done);
    assert.deepEqual(states, [false, true, false, true]);

    await db.delete(top);
    for await (const { changes } of await connect().watch(top, { after: watch.position })) {
      assert.equal(changes[0].op, "delete");
      break;
    }
  });

  test(`a wrong URL does not pass for a missing key on ${name}`, async () => {
    await assert.rejects(connect({ url: `${SERVER}/wrong` }).get("a"), /check the URL/);
  });
}

test("a token's function is asked for each request", async (t) => {
  const { db, top } = setUp(t);
  const { id, secret } = await db.createToken(top, { ttl: "1m" });
  t.after(() => db.revokeToken(id));
  const secrets = ["wrong", secret];
  const guest = CLIENTS.fetch({ token: async () => secrets.shift() });

  await assert.rejects(guest.increment(top), { kind: "denied", status: 401 });
  assert.equal(await guest.increment(top), 1);
});

test("many calls share few connections, and get their own replies", async (t) => {
  const { db, top } = setUp(t);
  const proxy = await FaultyProxy.start(t);
  const numbers = Array.from({ length: 300 }, (_, i) => i);
  await db.set(top, { ...numbers });
  const crowded = CLIENTS.sockets({ url: proxy.url });

  assert.deepEqual(await Promise.all(numbers.map((i) => crowded.get([top, i]))), numbers);
  assert.ok(proxy.connectionCount <= 64);
});

test("a quiet watch keeps its position current", async (t) => {
  const { db, top } = setUp(t);
  const watch = await db.watch(top);
  t.after(() => watch.close());
  const elsewhere = await db.publish(top, 1);
  await until(() => watch.position >= elsewhere);
});

test("TLS checks the certificate and its name, and nothing is sent before that", async (t) => {
  const { top } = setUp(t);
  const directory = mkdtempSync(join(tmpdir(), "loam"));
  t.after(() => rmSync(directory, { recursive: true }));
  const [caFile, keyFile] = [join(directory, "cert.pem"), join(directory, "key.pem")];
  const words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=loam";
  const files = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", keyFile, "-out", caFile];
  execFileSync("openssl", [...words.split(" "), ...files], { stdio: "pipe" });
  const identity = { key: readFileSync(keyFile), cert: readFileSync(caFile) };
  const { url } = await FaultyProxy.start(t, identity);

  const db = new Client({ url, caFile });
  const watch = await db.watch(top);
  t.after(() => watch.close());
  assert.equal(await db.increment(top), 1);
  assert.equal((await watch.next()).value?.changes[0].value, 1);
  for (const settings of [{ url }, { url: url.replace("127.0.0.1", "localhost"), caFile }]) {
    const refusal = { kind: "unavailable", message: /cert/ };
    await assert.rejects(new Client(settings).increment(top), refusal);
  }
});

test("bad settings are refused", () => {
  for (const url of ["", "ftp://localhost", "http://me:secret@localhost", "localhost:port", []]) {
    assert.throws(() => new Client({ url }), { kind: "invalid" });
  }
  assert.throws(() => new Client({ token: "a\r\nb: c" }), { kind: "invalid" });
});
