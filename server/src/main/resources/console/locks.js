// The steps that are running and the locks that are held.

import { link } from "./address.js";
import { get, session } from "./api.js";
import { target } from "./client/keys.js";
import { byId, code, setText } from "./dom.js";
import { Grid } from "./grid.js";
import { countdown, local } from "./time.js";

const COLUMNS = {
  Key: ({ key }) => link("tree", key),
  Verb: ({ verb }) => verb,
  Holder: ({ holder }) => code(holder),
  Started: ({ started }) => local(started),
  Lease: ({ expires }) => countdown(expires, 1),
  Attempt: ({ attempt }) => attempt,
  Fence: ({ fence }) => fence,
};

const grid = new Grid(byId("locks"), ({ key, fence }) => [key, fence]);

export async function refresh() {
  const { locks, more } = await get(target("/v1/locks", session.scope));
  grid.show(locks, COLUMNS, "No step is running, and no lock is held.");
  setText(
    byId("locks-remark"),
    more ? `These are the first ${locks.length.toLocaleString()}.` : "",
  );
}
