// The members of the cluster, as this server sees them.

import { get, nullIfMissing, session } from "./api.js";
import { badge, byId, code, element, facts, redraw } from "./dom.js";
import { Grid } from "./grid.js";

const UNKNOWN = "–";

function describe({ node, role, leader, term, revision, applied_index }) {
  return facts({
    "This server": `${node} (${role})`,
    Leader: leader ?? "none",
    Term: term,
    Revision: revision.toLocaleString(),
    "Applied log index": applied_index.toLocaleString(),
  });
}

/** Only the leader knows how far the others are. */
const COLUMNS = {
  Member: consoleLink,
  State: ({ up }) => badge(up ? "up" : "down", up ? "good" : "bad"),
  Role: ({ role }) => role,
  "Raft address": ({ address }) => code(address),
  URL: ({ url }) => (url ? code(url) : UNKNOWN),
  "Matched index": ({ matched_index }) => matched_index?.toLocaleString() ?? UNKNOWN,
  "Last heard": ({ silent_millis }) =>
    silent_millis === undefined ? UNKNOWN : `${(silent_millis / 1000).toFixed(1)} s ago`,
};

const grid = new Grid(byId("members"), ({ id }) => id);

/** A member says what its URL is, so only one of the web's becomes a link. */
function consoleLink({ id, url }) {
  if (!/^https?:\/\//.test(url)) return code(id);
  return element("a", { href: `${url.replace(/\/$/, "")}/#cluster` }, code(id));
}

function roleOf({ id }, cluster) {
  if (id === cluster.node) return cluster.role;
  return id === cluster.leader ? "leader" : "member";
}

export async function refresh() {
  const isLimited = session.scope.length > 0;
  const cluster = isLimited ? null : await get("/v1/cluster").catch(nullIfMissing);
  const members = cluster?.members.map((member) => ({ ...member, role: roleOf(member, cluster) }));
  const ifNone = isLimited
    ? "This token is limited to a part of the store, and may not see the cluster."
    : "This server stands alone: it was started without --peers.";
  redraw(byId("cluster-facts"), cluster, () => (cluster ? describe(cluster) : []));
  grid.show(members ?? [], COLUMNS, ifNone);
}
