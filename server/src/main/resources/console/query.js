// The query line, which takes the words that follow `loam` in a shell.

import { call, refreshSoon } from "./api.js";
import { byId, element } from "./dom.js";
import { split } from "./words.js";

const KEPT_ANSWERS = 20;
const line = byId("line");
const output = byId("output");
const earlier = [];
let place = 0;

/** Drops the `loam` of a pasted command, unless it is the name of a key. */
async function withoutCommand(words) {
  if (words[0] !== "loam" || words.length === 1) return words;
  try {
    await call("node", { key: ["loam"] });
    return words;
  } catch (failure) {
    if (failure.status !== 403 && failure.status !== 404) throw failure;
    return words.slice(1);
  }
}

async function answerTo(typed) {
  try {
    const { text, whole } = await call("query", await withoutCommand(split(typed)));
    if (text === "") return element("div", { className: "hint" }, "(no output)");
    return element(
      "div",
      {},
      whole ? text : `${text}…\n(cut short; use loam itself for all of it)`,
    );
  } catch (failure) {
    return element("div", { className: "problem" }, failure.message);
  } finally {
    refreshSoon();
  }
}

byId("query").onsubmit = async (event) => {
  event.preventDefault();
  const typed = line.value;
  if (typed.trim() === "") return;
  if (typed !== earlier.at(-1)) earlier.push(typed);
  place = earlier.length;
  line.value = "";
  const entry = element("div", {}, element("b", {}, `loam ${typed}`));
  output.append(entry);
  if (output.childElementCount > KEPT_ANSWERS) output.firstChild.remove();
  byId("answer").hidden = false;
  entry.append(await answerTo(typed));
  entry.scrollIntoView({ block: "start" });
};

function close() {
  byId("answer").hidden = true;
}

line.onkeydown = (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (event.key === "Escape") close();
  if (!step) return;
  event.preventDefault();
  place = Math.min(earlier.length, Math.max(0, place + step));
  line.value = earlier[place] ?? "";
};

byId("close-answer").onclick = close;
