// The tokens: listing, creating and revoking them.

import { link } from "./address.js";
import { get, isOwner } from "./api.js";
import { target } from "./client/keys.js";
import { button, byId, code, hint } from "./dom.js";
import { ask, choice, field } from "./forms.js";
import { Grid } from "./grid.js";
import { countdown, local } from "./time.js";
import { split } from "./words.js";

const RIGHTS = { write: "read and write", read: "read", metrics: "only read /metrics" };

const rightsOf = (token) => (token.metrics_only ? "metrics" : token.read_only ? "read" : "write");

const COLUMNS = {
  Name: ({ name }) => name,
  Id: ({ id }) => code(id),
  Subtree: (token) => (token.metrics_only ? "" : link("tree", token.key)),
  May: (token) => RIGHTS[rightsOf(token)],
  Created: ({ created }) => local(created),
  Ends: ({ created, expires }) =>
    expires ? countdown(expires, Date.parse(expires) - Date.parse(created)) : "never",
  "": (token) => button("Revoke", () => askToRevoke(token), "danger"),
};

const grid = new Grid(byId("tokens"), ({ id }) => id);

export async function refresh() {
  byId("new-token").hidden = !isOwner();
  const ifNone = isOwner()
    ? "There is no token but the server's own."
    : "Only a token that may write the whole store can manage tokens.";
  grid.show(isOwner() ? await get("/v1/tokens") : [], COLUMNS, ifNone);
}

/** A secret is shown once, and does not wait on a hidden view for the next passer-by. */
export function leave() {
  byId("secret").value = "";
  byId("made-token").hidden = true;
}

/** The page draws the secret, so that the request can be repeated if its reply is lost. */
function newSecret() {
  const base64 = btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(32))));
  return `loam_${base64.replaceAll("+", "-").replaceAll("/", "_").replace("=", "")}`;
}

function askToCreate() {
  let made = {};
  ask({
    title: "New token",
    content: [
      field("Name, which says who holds it", "input", { name: "holder", maxLength: 100 }),
      field("Subtree", "input", { name: "subtree", placeholder: "the whole store" }),
      choice("It may", "rights", RIGHTS, "read"),
      field("It ends after", "input", { name: "ttl", value: "30d", placeholder: "never" }),
    ],
    verb: "Create",
    async action({ holder, subtree, rights, ttl }, writer) {
      const terms = {
        key: await split(subtree.value),
        name: holder.value || null,
        ttl: ttl.value || null,
        read_only: rights.value === "read",
        metrics_only: rights.value === "metrics",
      };
      const signature = JSON.stringify(terms);
      if (made.signature !== signature) made = { signature, secret: newSecret() };
      await writer.send("/console/api/token", JSON.stringify({ ...terms, secret: made.secret }));
      byId("secret").value = made.secret;
      byId("made-token").hidden = false;
    },
  });
}

function askToRevoke({ id, name }) {
  ask({
    title: `Revoke ${name ?? id}?`,
    content: [hint("Whoever holds it loses access at once. This cannot be undone.")],
    verb: "Revoke",
    className: "danger",
    action: (_, writer) => writer.send(target("/v1/tokens", [], { id }), undefined, "DELETE"),
  });
}

byId("new-token").onclick = askToCreate;
byId("secret").onfocus = ({ target }) => target.select();
