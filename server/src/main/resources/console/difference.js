// Shows where two states of a subtree differ.

import { code, element, hint } from "./dom.js";
import { spell } from "./words.js";

const side = (tag, json) => (json === null ? [] : [element(tag, {}, code(json))]);

export function drawDifference({ entries, whole }, ifNone) {
  const lines = entries.map(({ key, before, after }) =>
    element("li", {}, code(spell(key)), ...side("del", before), ...side("ins", after)),
  );
  const rest = whole ? [] : [hint("This is only the start: there may be more differences.")];
  if (lines.length === 0 && whole) return [hint(ifNone)];
  return [element("ul", { className: "difference" }, ...lines), ...rest];
}
