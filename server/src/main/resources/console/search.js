// Search. The server walks a stretch at a time, so results come early and a search can be dropped.

import { link, remember } from "./address.js";
import { call, isOutage } from "./api.js";
import { byId, code, element } from "./dom.js";
import { onSubmit, showProblem } from "./forms.js";
import { counted, same, spell, typedKey } from "./words.js";

const HITS_AT_A_TIME = 50;
let search;

export function enter(key, settings) {
  const text = settings.get("text");
  if (!same([key, text], [search?.key, search?.text])) {
    byId("search-key").value = spell(key);
    byId("search-text").value = text ?? "";
    if (text) start(key, text);
  }
  byId("search-text").focus();
  byId("search-text").select();
}

function start(key, text) {
  search = { key, text, after: key, searched: 0 };
  remember("search", key, { text });
  byId("hits").replaceChildren();
  goOn();
}

async function goOn() {
  const own = search;
  const hits = byId("hits");
  const enough = hits.childElementCount + HITS_AT_A_TIME;
  const report = (ending) => {
    const counts = `${hits.childElementCount} found in ${counted(own.searched, "node")}`;
    byId("search-status").textContent = counts + ending;
  };
  if (own.isRunning) return;
  own.isRunning = true;
  showProblem(byId("search-problem"), null);
  try {
    while (own.after && hits.childElementCount < enough && !byId("search-view").hidden) {
      report("; searching…");
      const stretch = await call("search", { key: own.key, text: own.text, after: own.after });
      if (own !== search) return;
      hits.append(
        ...stretch.hits.map((hit) => element("li", {}, link("tree", hit.key), code(hit.preview))),
      );
      own.after = stretch.next;
      own.searched += stretch.searched;
    }
  } catch (failure) {
    if (own !== search) return;
    showProblem(byId("search-problem"), failure);
    if (!isOutage(failure)) own.after = null;
  }
  own.isRunning = false;
  report(own.after ? " so far." : ".");
  if (!own.after && document.activeElement === byId("search-more")) {
    hits.lastChild?.firstChild.focus();
  }
  byId("search-more").hidden = !own.after;
}

onSubmit(byId("search"), byId("search-problem"), async () => {
  const text = byId("search-text").value;
  start(await typedKey(byId("search-key").value), text);
});
byId("search-more").onclick = goOn;
