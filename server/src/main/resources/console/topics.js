// Topics: listening, publishing, and the state of each subscriber.

import { commit, events, get, pause, request, withValue } from "./api.js";
import { byId, code, element, onSubmit, showTable } from "./dom.js";
import { link, spell, split } from "./words.js";

const KEPT_MESSAGES = 200;
let listening = null;

export function enter(topic) {
  byId("topic").focus();
  if (topic.length === 0) return;
  byId("topic").value = spell(topic);
  byId("listen").requestSubmit();
}

export function leave() {
  listening?.abort();
  listening = null;
  byId("listening").textContent = "";
}

export async function refresh() {
  const columns = {
    Topic: ({ topic }) => link("topics", topic),
    Subscriber: ({ subscriber }) => code(subscriber),
    Waiting: ({ waiting }) => waiting.toLocaleString(),
    Dropped: ({ dropped }) => dropped.toLocaleString(),
    "Last failure": ({ failure }) =>
      failure ? `${failure.reason} (attempt ${failure.attempts})` : "none",
  };
  showTable(byId("subscribers"), await get("v1/topics"), columns, "No topic has a subscriber.");
}

function note(time, content) {
  const list = byId("messages");
  list.prepend(
    element("li", {}, element("time", {}, new Date(time).toLocaleTimeString()), content),
  );
  if (list.childElementCount > KEPT_MESSAGES) list.lastChild.remove();
}

const typedTopic = () => split(byId("topic").value);

/** Starts to listen to a topic, and returns once no message can be missed. */
async function listen(topic) {
  // The user may have gone to another view while the server split the topic's words.
  if (byId("topics-view").hidden) return;
  leave();
  byId("messages").replaceChildren();
  const { signal } = (listening = Object.assign(new AbortController(), { topic }));
  const path = `console/api/messages?topic=${encodeURIComponent(JSON.stringify(topic))}`;
  const first = await request(path, undefined, signal);
  follow(first, (after) => request(`${path}&after=${after}`, undefined, signal), topic, signal);
}

/** Shows messages until the signal, and after a break goes on from the last one. */
async function follow(first, reopen, topic, signal) {
  let after = first.headers.get("Loam-Revision");
  for (let response = first; !signal.aborted; response = null) {
    try {
      response ??= await reopen(after);
      byId("listening").textContent = `Listening to ${spell(topic)}.`;
      for await (const { id, event, data } of events(response)) {
        after = id ?? after;
        if (event === "gap") note(Date.now(), "Some messages were missed.");
        if (event || !data) continue;
        const { time, texts } = JSON.parse(data);
        texts.forEach((text) => note(time, code(text)));
      }
    } catch (failure) {
      if (!signal.aborted) byId("listening").textContent = `Not listening: ${failure.message}`;
    }
    await pause(1000);
  }
}

async function publish() {
  const message = byId("message").value;
  const key = await typedTopic();
  const operation = withValue({ op: "publish", key }, message);
  if (!listening || spell(listening.topic) !== spell(key)) await listen(key);
  await commit(operation);
  byId("message").value = "";
}

onSubmit(byId("listen"), byId("topic-problem"), async () => listen(await typedTopic()));
onSubmit(byId("publish"), byId("topic-problem"), publish);
