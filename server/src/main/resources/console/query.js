// The query line, which takes the words that follow `loam` in a shell.

import { call, isOutage, patient } from "./api.js";
import { byId, element } from "./dom.js";
import { Doubt, Writer } from "./writes.js";

const KEPT_ANSWERS = 20;
const MOST_ROWS = 8;
const line = byId("line");
const output = byId("output");
const writer = new Writer(patient);
const earlier = [];
let place = 0;

/** Settles once all that was entered has run, so that queries run in the order of typing. */
let running = Promise.resolve();

/** Runs one line, and returns what it printed. The server says which words are a pasted `loam`. */
async function answerTo(typed) {
  const { words, commandLength } = await call("words", { line: typed });
  if (words.length === 0) return "";
  const query = JSON.stringify(words.slice(commandLength));
  const { text, whole } = await writer.send("/console/api/query", query);
  if (text === "") return element("div", { className: "hint" }, "(no output)");
  return element("div", {}, whole ? text : `${text}…\n(cut short; use loam itself for all of it)`);
}

/** Runs each line in turn. As at the prompt of `loam --shell`, a refusal drops the lines after it. */
async function run(lines) {
  for (const [index, typed] of lines.entries()) {
    const entry = element("div", { ariaBusy: "true" }, element("b", {}, `loam ${typed}`));
    output.append(entry);
    if (output.childElementCount > KEPT_ANSWERS) output.firstChild.remove();
    byId("answer").hidden = false;
    entry.scrollIntoView({ block: "start" });
    try {
      entry.append(await answerTo(typed));
    } catch (failure) {
      const dropped = index + 1 < lines.length ? "\nThe lines after this one were not run." : "";
      entry.append(element("div", { className: "problem" }, failure.message + dropped));
      // Enter then tries again from this line on, and repeats none that has run.
      const mayPass = failure instanceof Doubt || isOutage(failure);
      if (mayPass && line.value === "") show(lines.slice(index).join("\n"));
      return;
    } finally {
      entry.ariaBusy = null;
      entry.scrollIntoView({ block: "start" });
    }
  }
}

function show(text) {
  line.value = text;
  fitHeight();
}

function fitHeight() {
  line.rows = Math.min(MOST_ROWS, line.value.split("\n").length);
}

byId("query").onsubmit = (event) => {
  event.preventDefault();
  const typed = line.value;
  if (typed.trim() === "") return;
  if (typed !== earlier.at(-1)) earlier.push(typed);
  place = earlier.length;
  show("");
  const lines = typed.split("\n").filter((text) => text.trim() !== "");
  running = running.then(() => run(lines));
};

function close() {
  byId("answer").hidden = true;
}

line.oninput = fitHeight;

line.onkeydown = (event) => {
  if (event.key === "Escape") close();
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    byId("query").requestSubmit();
  }
  // Between several lines, the arrows move the caret.
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const { value, selectionStart: caret } = line;
  const ahead = step < 0 ? value.slice(0, caret) : value.slice(caret);
  if (!step || ahead.includes("\n")) return;
  event.preventDefault();
  place = Math.min(earlier.length, Math.max(0, place + step));
  show(earlier[place] ?? "");
};

byId("close-answer").onclick = close;
