// Takes a key back to its past: by a dialog that shows what will change, or to undo a delete.

import { fragment } from "./address.js";
import { call, nullIfMissing, patient } from "./api.js";
import { drawDifference } from "./difference.js";
import { byId, element, hint, setText } from "./dom.js";
import { ask, onSubmit, showProblem } from "./forms.js";
import { spell } from "./words.js";
import { isConflict, Writer } from "./writes.js";

const writer = new Writer(patient);
/** The last delete: the request that would undo it, and the key that was deleted. */
let deletion = null;

/** `revision` is the one that the key must still have, or null for any. */
const revert = (by, { key, to, revision }) =>
  by.send("/console/api/revert", JSON.stringify({ key, to, revision }));

const preview = (key, to) => call("revert-preview", { key, to: `${to}` }, patient);

/** Returns how much of a key a revert could bring back if it were deleted: all, part or none. */
export const undoableShare = (key) =>
  preview(key, "0s").then(
    ({ keepsAll }) => (keepsAll ? "all" : "part"),
    () => "none",
  );

export function askToRevert(key, to) {
  const box = element("div", { className: "preview-box" }, hint("Comparing…"));
  let revision;
  async function compare() {
    const found = await preview(key, to);
    box.replaceChildren(...drawDifference(found.difference, "It holds the same now."));
    revision = found.revision;
  }
  ask({
    title: `Revert ${spell(key)} to revision ${to}?`,
    content: [hint("This makes one new commit, which can be reverted in its turn."), box],
    verb: "Revert",
    className: "danger",
    transport: patient,
    async action({ confirm }, dialogWriter) {
      await comparing;
      try {
        await revert(dialogWriter, { key, to, revision });
      } catch (failure) {
        if (!isConflict(failure)) throw failure;
        await compare();
        // A subtree that is written all the time is never still as it was shown.
        revision = null;
        confirm.textContent = "Revert anyway";
        throw new Error(
          "It has changed meanwhile, so nothing was done. This is the difference now.",
        );
      }
      location.hash = fragment("history", key);
    },
  });
  const comparing = compare();
  comparing.catch((failure) => box.replaceChildren(hint(failure.message)));
}

/** Offers to undo the commit that has deleted a key, which may be in a list. */
export function offerUndo(key, list, commit) {
  // The condition keeps the undo from overwriting what has been written there since.
  deletion = { key, request: { key: list ?? key, to: commit - 1, revision: list ? commit : 0 } };
  setText(byId("deleted"), spell(key));
  showProblem(byId("undo-problem"), null);
  byId("undo").hidden = false;
}

onSubmit(byId("undo"), byId("undo-problem"), async () => {
  const undone = deletion;
  await revert(writer, undone.request).catch((failure) => {
    const changed = "It has been written since, so nothing was done. Its history can revert it.";
    throw isConflict(failure) ? new Error(changed) : failure;
  });
  if ((await call("node", { key: undone.key }).catch(nullIfMissing)) === null) {
    throw new Error("Nothing has come back: its lifetime has ended meanwhile.");
  }
  byId("undo").hidden = undone === deletion;
  location.hash = fragment("tree", undone.key);
});
byId("close-undo").onclick = () => {
  byId("undo").hidden = true;
};
