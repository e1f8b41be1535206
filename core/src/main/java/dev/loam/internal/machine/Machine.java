package dev.loam.internal.machine;

import dev.loam.LoamException;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Commit;
import dev.loam.internal.storage.tree.Draft;
import dev.loam.internal.storage.tree.Prefetch;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import java.util.List;

/** Runs commands one after another on a tree, each all or nothing, and collects their commits. */
public final class Machine {
  private static final long LARGE_BYTES = 1 << 20;
  private static final long FULL_BYTES = 8 << 20;

  private final Draft draft;
  private final Encoder commits;
  private final RulesVersion rules;
  private byte[] usualAuthor = Context.NOBODY;

  /** Starts from a tree. The commits are encoded after whatever the encoder already holds. */
  public Machine(Tree base, Encoder commits) {
    this(base, commits, RulesVersion.CURRENT);
  }

  /** Starts a machine that runs commands as the release that logged them did. */
  public Machine(Tree base, Encoder commits, RulesVersion rules) {
    this.rules = rules;
    this.draft = rules == RulesVersion.V1 ? Draft.withShorteningVisits(base) : new Draft(base);
    this.commits = commits;
  }

  /** Names the author of the commits that name no other. */
  public void setUsualAuthor(byte[] author) {
    usualAuthor = author;
  }

  /**
   * Runs a command as one commit, and returns its result. After a {@link LoamException} nothing has
   * changed and the machine can go on. After anything else it must be thrown away.
   */
  public <R> R run(Command<R> command, long timeMillis) {
    draft.begin(timeMillis);
    Context context = Context.writing(draft, timeMillis, null);
    context.machine = this;
    context.rules = rules;
    context.suggestAuthor(usualAuthor);
    R result = NestedCommand.run(command, context);
    seal(context);
    return result;
  }

  /** Ends a commit in the middle of a command, and starts the next one. */
  void endCommit(Context context) {
    seal(context);
    context.edit().changes.clear();
    context.edit().keptDeadlines = null;
    draft.begin(context.nowMillis());
    draft.setAuthor(context.author);
  }

  /** Logs the changes. It must refuse nothing, since the draft has them for good. */
  private void seal(Context context) {
    Editor editor = context.edit();
    if (editor.writtenBytes > LARGE_BYTES) {
      reserveFor(editor);
    }
    if (!editor.changes.isEmpty()) {
      new Commit(draft.revision(), context.nowMillis(), context.author, editor.changes)
          .encode(commits);
    }
  }

  /** Growing a large buffer by doubling would take three times its memory for a moment. */
  private void reserveFor(Editor editor) {
    long bytes = 0;
    for (Change change : editor.changes) {
      bytes +=
          Packed.nameBytes(change.key()) + 2L * change.key().size() + Packed.size(change.value());
      bytes += 3 * Packed.valueCount(change.value()) + 32;
    }
    commits.reserve((int) bytes);
  }

  /** Prefetches the keys of the next commands. Call it before each of many. It changes nothing. */
  public void prefetch(List<Command<?>> commands, int next) {
    draft.open();
    Prefetch.ahead(draft, commands, next, Command::likelyKey);
  }

  /** Returns whether the commands so far, refused ones included, have taken much memory. */
  public boolean isFull() {
    return draft.addedBytes() > FULL_BYTES;
  }

  /**
   * Returns roughly the memory that the commands so far have taken for what they did not bring with
   * them: copies, restored values and the entries of indexes.
   */
  public long derivedBytes() {
    return draft.addedBytes() - (long) WriteMemory.COPIES * commits.size();
  }

  /** Returns the tree after the commands so far. */
  public Tree tree() {
    return draft.finish();
  }
}
