#!/bin/sh
# Packs the package, installs it in an empty project, and uses it there from Node and TypeScript.
set -eu
package=$(cd "$(dirname "$0")/.." && pwd)
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT

(cd "$package" && npm pack --silent --pack-destination "$project")
cd "$project"
echo '{"type": "module"}' >package.json
npm install --silent --offline ./loam-*.tgz
[ "$(ls node_modules)" = loam ] || { echo "the package has brought dependencies" >&2 && exit 1; }

cat >use.ts <<'END'
import { Client, LoamError, type Mirror, type Transaction, type Where } from "loam";

const db = new Client({ url: ["a:1", "b:1"], timeout: "5s" });
const large: Where = ["size", ">", 10];
const page = await db.find<{ size: number }>("pkgs", { where: [large], limit: 1 });
const size: number = page.members[0].value.size;
const names: string[] = await db.update((tx: Transaction) => tx.keys(["a", size]));
const fence: number = await db.lock(names, (lease) => lease.fence, { wait: 0 });
const mirror: Mirror<string[]> = await db.mirror<string[]>(["list", fence]);
for await (const event of await db.watch("a", { after: mirror.revision })) event.changes[0].key;
// @ts-expect-error A test is made of parts.
await db.count("pkgs", { where: ["size>10"] });
// @ts-expect-error There is no such kind.
new LoamError("broken", "");
END
check="$package/node_modules/.bin/tsc --strict --noEmit --target es2022 use.ts"
# The first is how Node's projects see it, and the second a bundler for browsers.
$check --module nodenext
$check --module esnext --moduleResolution bundler

node --input-type=module --eval '
  import assert from "node:assert";
  import { Client } from "loam";
  await assert.rejects(new Client({ token: "unused" }).delete([]), { kind: "invalid" });'
echo "the package installs and works"
