// Search. The server walks a stretch at a time, so results come early and a search can be dropped.

import { call, session } from "./api.js";
import { byId, code, element } from "./dom.js";
import { link, split } from "./words.js";

const HITS_AT_A_TIME = 50;
let search;

export function enter() {
  byId("search-text").focus();
  byId("search-text").select();
}

async function start() {
  const text = byId("search-text").value;
  const typed = await split(byId("search-key").value);
  const key = typed.length > 0 ? typed : session.scope;
  search = { key, text, after: key, searched: 0 };
  byId("hits").replaceChildren();
  return goOn();
}

async function goOn() {
  const own = search;
  const hits = byId("hits");
  const enough = hits.childElementCount + HITS_AT_A_TIME;
  const report = (ending) => {
    const counts = `${hits.childElementCount} found in ${own.searched.toLocaleString()} nodes`;
    byId("search-status").textContent = counts + ending;
  };
  byId("search-more").hidden = true;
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
  report(own.after ? " so far." : ".");
  byId("search-more").hidden = !own.after;
}

const reporting = (action) => async (event) => {
  event.preventDefault();
  try {
    await action();
  } catch (failure) {
    byId("search-status").replaceChildren(
      element("span", { className: "problem" }, failure.message),
    );
  }
};

byId("search").onsubmit = reporting(start);
byId("search-more").onclick = reporting(goOn);
