// Talks to the server, through the JavaScript client. The token is kept for this tab only.

import { hasKind, recover } from "./client/errors.js";
import { Transport } from "./client/transport.js";

const TOKEN = "loam-token";

/** The token's rights, and how far the server's clock is ahead of the browser's. */
export const session = { scope: [], readOnly: false, skewMillis: 0 };

export const isOwner = () => session.scope.length === 0 && !session.readOnly;

/** Tells of "denied" when the token is refused, and of "stale" when the page should read again. */
export const signals = new EventTarget();

export const refreshSoon = () => signals.dispatchEvent(new Event("stale"));

export const token = {
  get: () => sessionStorage.getItem(TOKEN),
  set: (secret) => sessionStorage.setItem(TOKEN, secret),
  forget: () => sessionStorage.removeItem(TOKEN),
};

const url = new URL(".", location.href).href;
const usual = new Transport({ url, token: token.get });
/** For what may walk a whole subtree. */
export const patient = new Transport({ url, token: token.get, timeout: "1m" });

export const NO_ANSWER = "the server does not answer";

/** Whether the trouble lies with the server or the way to it, and not with the request. */
export const isOutage = (failure) => hasKind(failure, "unavailable", "timed_out");

/** Takes out of a message what only a programmer or a shell's user can act on. */
const forPeople = (message) =>
  message
    .replace(/^(cannot reach http|HTTP 5\d\d from ).*/s, NO_ANSWER)
    .replace(/; nothing was changed; check that the server is running.*/s, "")
    .replace(/^((the body|the transaction|operation \d+): )+/, "")
    .replace(" (see --help)", "");

/** @returns {never} */
function refused(failure) {
  if (failure.status === 401) signals.dispatchEvent(new Event("denied"));
  if (failure.kind) failure.message = forPeople(failure.message);
  throw failure;
}

/** Sends a request of the client's form, and returns the text of its reply. */
export async function send(request, transport = usual) {
  const defaults = { method: request.body === undefined ? "GET" : "POST", effect: "read" };
  return (await transport.send({ ...defaults, ...request }).catch(refused)).text;
}

/** Opens a stream of events. A quiet one has a heartbeat every 15 seconds. */
export const openStream = (target, signal) =>
  usual.open({ method: "GET", target, effect: "read", waitMillis: 15_000, signal }).catch(refused);

export const get = async (target, transport) => JSON.parse(await send({ target }, transport));

/** Reads from one of the console's own routes, whose replies hold stored values only as text. */
export async function call(name, fields, transport) {
  const request = { target: `/console/api/${name}`, body: JSON.stringify(fields) };
  return JSON.parse(await send(request, transport));
}

export const nullIfMissing = recover("missing", null);

export async function readSession() {
  const reply = await get("/console/api/session");
  return Object.assign(session, reply, { skewMillis: reply.now - Date.now() });
}
