// A key's policy: the dialog that sets it, and the words that describe it.

import { get, patient } from "./api.js";
import { target } from "./client/keys.js";
import { element, hint } from "./dom.js";
import { ask, checkbox, choice, field } from "./forms.js";
import { fieldsIn, same, spell } from "./words.js";

const KINDS = { "": "sticky", ttl: "ttl: for a time", idle: "idle: while they are used" };

const route = (key) => target("/v1/tree", key, { policy: true });

const spellIndexes = (indexes = [], between = "\n") =>
  indexes.map((index) => [index].flat().join(", ")).join(between);

function typedIndexes(text) {
  const indexes = text
    .split("\n")
    .map(fieldsIn)
    .filter((fields) => fields.length > 0);
  return indexes.length > 0 ? indexes : null;
}

/** Returns a policy in a line, which is empty if it has no rule. */
export function describePolicy(policy) {
  const rules = Object.entries(policy).map(([name, rule]) => {
    if (Array.isArray(rule)) return `${name} ${spellIndexes(rule, " and ")}`;
    return rule === true ? name : `${name} ${rule === false ? "none" : rule}`;
  });
  return rules.join("; ");
}

/** Returns what the form says, group by group. A field that is null removes its group. */
function groupsIn({ kind, span, jitter, capacity, fade, index, unique, history }) {
  const lifetime = {
    ttl: null,
    ...(kind.value && { [kind.value]: span.value }),
    ...(jitter.value && { jitter: jitter.valueAsNumber }),
    ...(capacity.value && { capacity: capacity.valueAsNumber }),
    ...(fade.checked && { fade: true }),
  };
  const kept = history.value.trim();
  return [
    lifetime,
    { index: typedIndexes(index.value) },
    { unique: typedIndexes(unique.value) },
    { history: kept === "none" ? false : kept || null },
  ];
}

export function askToSetPolicy(key, policy) {
  const kind = ["ttl", "idle"].find((name) => policy[name]) ?? "";
  const number = (label, name, limits) =>
    field(label, "input", { name, type: "number", value: policy[name] ?? "", ...limits });
  const indexes = (label, name) =>
    field(label, "textarea", { name, rows: 2, value: spellIndexes(policy[name]) });
  const history = policy.history === false ? "none" : (policy.history ?? "");
  const row = (...fields) => element("div", { className: "fields" }, ...fields);
  const fields = ask({
    title: `Policy of ${spell(key) || "the store"}`,
    content: [
      row(
        choice("New members are", "kind", KINDS, kind),
        field("Duration", "input", { name: "span", value: policy[kind] ?? "", placeholder: "30m" }),
      ),
      row(
        number("Jitter, from 0 to 1", "jitter", { min: 0, max: 1, step: "any" }),
        number("Most expiring nodes", "capacity", { min: 1 }),
      ),
      checkbox("Idle members fade as they age", "fade", policy.fade),
      row(indexes("Indexes", "index"), indexes("Unique", "unique")),
      hint("One on each line, with commas between its fields."),
      field("History to keep, such as 30d or none", "input", {
        name: "history",
        value: history,
        placeholder: "as for the rest of the store",
      }),
    ],
    verb: "Set",
    transport: patient, // The reply waits until new indexes are built.
    async action(_, writer) {
      // The groups that were not touched here stay, even if somebody else has set them meanwhile.
      const changed = groupsIn(fields).filter((group, at) => !same(group, shown[at]));
      if (changed.length === 0) return;
      await writer.send(route(key), JSON.stringify(Object.assign({}, ...changed)), "PUT");
    },
  });
  const shown = groupsIn(fields);
  // A duration for sticky members would be dropped without a word.
  fields.kind.onchange = () => (fields.span.parentElement.hidden = fields.kind.value === "");
  fields.kind.onchange();
}

/** Adds an index to those that a key has. */
export async function addIndex(key, fields, writer) {
  const { index = [] } = await get(route(key));
  await writer.send(route(key), JSON.stringify({ index: [...index, fields] }), "PUT");
}
