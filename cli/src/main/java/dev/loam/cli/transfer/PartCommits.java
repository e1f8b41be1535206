package dev.loam.cli.transfer;

import dev.loam.LoamException;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.machine.Command;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * Commits the parts of a large import in order. One commit runs while the next is gathered, and
 * none starts after a failure. Parts of small values share a commit, since each costs a sync.
 */
final class PartCommits {
  private static final int COMMIT_NODES = 4 * Partitioner.PART_NODES;

  private final Backend backend;
  private final Destination.Mode mode;
  private CompletableFuture<Boolean> lastCommit = CompletableFuture.completedFuture(false);
  private List<Command<?>> writes = new ArrayList<>();
  private long gatheredBytes;
  private long gatheredNodes;
  private long nodes;
  private int count;

  PartCommits(Backend backend, Destination.Mode mode) {
    this.backend = backend;
    this.mode = mode;
  }

  void add(Part part) {
    long bytes = part.bytes() + part.keyBytes();
    if (gatheredBytes + bytes > Partitioner.PART_BYTES || gatheredNodes >= COMMIT_NODES) {
      start();
    }
    writes.addAll(part.writes());
    gatheredBytes += bytes;
    gatheredNodes += part.nodes();
    nodes += part.nodes();
  }

  /** Returns how many values the parts so far hold. */
  long nodes() {
    return nodes;
  }

  /** Returns how many commits have been started. */
  int count() {
    return count;
  }

  /** Commits the rest, and waits for that. */
  void finish() {
    start();
    awaitLast();
  }

  private void start() {
    if (writes.isEmpty()) {
      return;
    }
    boolean followsOthers = awaitLast();
    CompletableFuture<Boolean> commit = new CompletableFuture<>();
    lastCommit = commit;
    count++;
    backend.submit(
        new Composites.Batch(writes),
        (result, failure) -> {
          if (failure == null) {
            commit.complete(true);
          } else {
            commit.completeExceptionally(followsOthers ? partlyWritten(failure) : failure);
          }
        });
    writes = new ArrayList<>();
    gatheredBytes = 0;
    gatheredNodes = 0;
  }

  /** Returns whether there has been a commit. */
  private boolean awaitLast() {
    try {
      return lastCommit.join();
    } catch (CompletionException failed) {
      if (failed.getCause() instanceof LoamException cause) {
        throw cause;
      }
      throw failed;
    }
  }

  private LoamException partlyWritten(RuntimeException failure) {
    String remedy =
        mode == Destination.Mode.APPEND
            ? "running it again would add its first items twice"
            : "can be run again with -r";
    return new LoamException(
        LoamException.Kind.UNAVAILABLE,
        failure.getMessage() + "; the import is partly written, and " + remedy,
        failure);
  }
}
