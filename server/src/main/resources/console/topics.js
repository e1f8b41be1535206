// Topics: listening, publishing, and the state of each subscriber.

import { link, remember } from "./address.js";
import { get, isOutage, session } from "./api.js";
import { byId, code, element, setText } from "./dom.js";
import { onSubmit } from "./forms.js";
import { Grid } from "./grid.js";
import { follow } from "./live.js";
import { same, spell, split } from "./words.js";
import { Writer, withValue } from "./writes.js";

const KEPT_MESSAGES = 200;

const COLUMNS = {
  Topic: ({ topic }) => link("topics", topic),
  Waiting: ({ waiting }) => waiting.toLocaleString(),
  Dropped: ({ dropped }) => dropped.toLocaleString(),
  Subscriber: ({ subscriber }) => code(withoutPassword(subscriber)),
  "Last failure": ({ failure }) =>
    failure ? `${failure.reason} (attempt ${failure.attempts})` : "none",
};

const grid = new Grid(byId("subscribers"), ({ topic, subscriber }) => [topic, subscriber]);
const writer = new Writer();
let listener = null;

const withoutPassword = (url) => url.replace(/^(\w+:\/\/[^/?#:]*):[^/?#]*@/, "$1:•••@");

/** A topic's feed. After a break, or a visit to another view, it goes on from its last message. */
class Listener {
  /** The revision up to which messages are shown, or null before the first contact. */
  after = null;

  constructor(topic) {
    this.topic = topic;
  }

  target() {
    const after = this.after === null ? "" : `&after=${this.after}`;
    return `/console/api/messages?topic=${encodeURIComponent(JSON.stringify(this.topic))}${after}`;
  }

  opened(reply) {
    this.after ??= reply.header("loam-revision");
    setText(byId("listening"), `Listening to ${spell(this.topic)}.`);
  }

  take({ id, event, data }) {
    this.after = id ?? this.after;
    if (event === "gap") note(Date.now(), "Some messages were missed.");
    if (event || !data) return;
    const { time, texts } = JSON.parse(data);
    for (const text of texts) note(time, code(text));
  }

  broken(failure) {
    const again = isOutage(failure) ? " Trying again." : "";
    if (this === listener) setText(byId("listening"), `Not listening: ${failure.message}.${again}`);
  }
}

export function enter(topic) {
  byId("topic").focus();
  // The address holds at least the token's subtree, which names a topic only if one was chosen.
  const named = same(topic, session.scope) && location.hash === "#topics" ? listener?.topic : topic;
  if (!named?.length) return;
  byId("topic").value = spell(named);
  setText(byId("listening"), "Connecting…");
  listen(named);
}

export const leave = () => follow();

export async function refresh() {
  grid.show(await get("/v1/topics"), COLUMNS, "No topic has a subscriber.");
}

function note(time, content) {
  const list = byId("messages");
  list.prepend(
    element("li", {}, element("time", {}, new Date(time).toLocaleTimeString()), content),
  );
  if (list.childElementCount > KEPT_MESSAGES) list.lastChild.remove();
}

function listen(topic) {
  if (!same(topic, listener?.topic)) {
    listener = new Listener(topic);
    byId("messages").replaceChildren();
    setText(byId("listening"), "Connecting…");
  }
  remember("topics", topic);
  // The user may have gone to another view while the server split the topic's words.
  if (!byId("topics-view").hidden) follow(listener);
  return listener;
}

/** Starts to listen to the typed topic, and returns once no later message can be missed. */
async function listenAsTyped() {
  const typed = listen(await split(byId("topic").value));
  if (typed.after === null) {
    const revision = await get("/console/api/revision");
    typed.after ??= revision;
  }
  return typed.topic;
}

async function publish() {
  const message = byId("message").value;
  await writer.commit(withValue({ op: "publish", key: await listenAsTyped() }, message));
  if (byId("message").value === message) byId("message").value = "";
}

onSubmit(byId("listen"), byId("topic-problem"), listenAsTyped);
onSubmit(byId("publish"), byId("topic-problem"), publish);
