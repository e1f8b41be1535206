package dev.loam.internal.engine;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.internal.backend.Session;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Renewal;
import dev.loam.internal.machine.TransactionDraft;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A transaction's private draft in this process, with the transaction lock if it is exclusive. */
final class LocalSession implements Session {
  private final LocalBackend backend;
  private final TransactionDraft draft;
  private @Nullable Closeable transactionLock;

  LocalSession(LocalBackend backend, TransactionDraft draft, @Nullable Closeable transactionLock) {
    this.backend = backend;
    this.draft = draft;
    this.transactionLock = transactionLock;
  }

  @Override
  public <R> R execute(Command<R> command) {
    List<Renewal> read = new ArrayList<>(0);
    R result = draft.run(command, read);
    backend.renew(read);
    return result;
  }

  @Override
  public List<Command<?>> checks() {
    List<Command<?>> checks = new ArrayList<>();
    for (Map.Entry<Key, Long> dependency : draft.dependencies().entrySet()) {
      checks.add(
          new Reads.Check(dependency.getKey(), dependency.getValue(), Reads.Purpose.TRANSACTION));
    }
    checks.addAll(draft.checks());
    return checks;
  }

  @Override
  public int heldCheckCount() {
    return draft.dependencies().size() + draft.checks().size();
  }

  @Override
  public synchronized void close() {
    Closeable held = transactionLock;
    transactionLock = null;
    endTurn(held);
  }

  static void endTurn(@Nullable Closeable held) {
    if (held != null) {
      try {
        held.close();
      } catch (IOException e) {
        throw new LoamException(
            LoamException.Kind.UNAVAILABLE,
            "cannot end the transaction's turn: " + e.getMessage(),
            e);
      }
    }
  }
}
