// Signing in and out. A page serves one token: it is loaded afresh when that ends, so nothing that
// one token has read is left for the next.

import { readSession, send, signals, token } from "./api.js";
import { byId } from "./dom.js";
import * as drafts from "./drafts.js";
import { onSubmit } from "./forms.js";

const REASON = "loam-sign-in-reason";

function showForm(problem) {
  byId("sign-in").hidden = false;
  byId("sign-in-problem").textContent = problem;
  byId("token").focus();
}

async function redeem(code) {
  history.replaceState(null, "", location.pathname);
  try {
    token.set(await send({ target: "/console/api/sign-in", body: code }));
  } catch (failure) {
    if (!token.get()) throw failure; // A spent link does no harm to a tab that is signed in.
  }
}

async function tryToken() {
  try {
    await readSession();
  } catch (failure) {
    if (failure.status === 401) token.forget();
    throw failure;
  }
}

function askForToken(problem) {
  showForm(problem);
  return new Promise((resolve) =>
    onSubmit(byId("sign-in"), byId("sign-in-problem"), async () => {
      const secret = byId("token").value.trim();
      if (!/^[!-~]+$/.test(secret)) throw new Error("A token is ASCII text without spaces.");
      token.set(secret);
      await tryToken();
      byId("token").value = "";
      byId("sign-in").hidden = true;
      resolve();
    }),
  );
}

function leave() {
  token.forget();
  history.replaceState(null, "", location.pathname);
  location.reload();
}

function leaveDenied() {
  sessionStorage.setItem(REASON, "The token is no longer accepted.");
  try {
    drafts.stash();
  } finally {
    leave(); // Even if the edits were too large to keep.
  }
}

/** Returns once the server has accepted a token, or has asked for none. */
export async function signIn() {
  const code = /^#code=(.*)/.exec(location.hash)?.[1];
  const reason = token.get() ? "The token is not accepted." : sessionStorage.getItem(REASON);
  sessionStorage.removeItem(REASON);
  try {
    if (code) await redeem(code);
    await tryToken();
  } catch (failure) {
    await askForToken(failure.status === 401 ? (reason ?? "") : failure.message);
  }
  signals.addEventListener("denied", leaveDenied, { once: true });
}

byId("sign-out").onclick = () => {
  if (!drafts.discardAll()) return;
  // The readings that are under way will be refused, which is no news.
  signals.removeEventListener("denied", leaveDenied);
  leave();
};
addEventListener("hashchange", () => location.hash.startsWith("#code=") && location.reload());
