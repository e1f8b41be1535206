package dev.loam.server.wire;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.Bugs;
import dev.loam.internal.backend.Session;
import dev.loam.internal.commands.retry.Reservations;
import dev.loam.internal.commands.retry.SequencedWrite;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.machine.Command;
import dev.loam.internal.remote.Wire;
import dev.loam.internal.value.Limits;
import dev.loam.server.access.Caller;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/**
 * The server's side of a remote transaction. Its steps, its commit and its closing exclude each
 * other, so a commit either ends before the transaction lock is released or does not start.
 */
final class HeldSession implements Plan {
  private static final long MAX_LEASE_MILLIS = 60_000;

  private final Session.Mode mode;
  private final long leaseMillis;
  private final Caller caller;
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private final CompletableFuture<Boolean> begun = new CompletableFuture<>();

  /** Keeps the one session that has the transaction lock from the collector: it must be closed. */
  private @Nullable Session exclusive;

  /**
   * Any number of shared sessions may be open, and each keeps its writes and an old tree alive,
   * whose size nothing knows. So the collector may take them rather than run out of heap.
   */
  private volatile SoftReference<Session> session = new SoftReference<>(null);

  private boolean isOpen;
  private long writtenBytes;
  private long writtenValues;

  HeldSession(Session.Mode mode, long leaseMillis, Caller caller) {
    // A read-only caller does not need the transaction lock, and must not keep it from writers.
    this.mode = caller.access().readOnly() ? Session.Mode.SHARED : mode;
    this.leaseMillis = Math.max(Wire.BEAT_MILLIS, Math.min(leaseMillis, MAX_LEASE_MILLIS));
    this.caller = caller;
  }

  long leaseMillis() {
    return leaseMillis;
  }

  /** Marks the session as in use, since the collector also takes what has lain idle for long. */
  void touch() {
    var unused = session.get();
  }

  @Override
  public void start(WireCall call) {
    WireDoor door = call.connection.door;
    call.connection.hold(this);
    var unused =
        begun.whenComplete((ok, failure) -> call.complete(null, (RuntimeException) failure));
    if (mode == Session.Mode.SHARED) {
      door.services
          .workers()
          .execute(
              () -> {
                open(call.backend());
                whenEnded(() -> door.services.workers().execute(this::close));
              });
      return;
    }
    Runnable lockTask = () -> takeTurn(call.backend());
    ThreadPoolExecutor exclusiveSessions = door.exclusiveSessions(caller.access().scope());
    exclusiveSessions.execute(lockTask);
    whenEnded(() -> exclusiveSessions.remove(lockTask));
  }

  private void whenEnded(Runnable action) {
    var unused = ended.thenRun(action);
  }

  @Override
  public void abandon() {
    end();
  }

  /** Lets the session go, as soon as what it is doing is over. */
  void end() {
    begun.completeExceptionally(
        new LoamException(LoamException.Kind.UNAVAILABLE, "the server is stopping; try again"));
    ended.complete(true);
  }

  synchronized <R> R step(Command<R> command, WireCall call, long valueCount) {
    long bytes = writtenBytes + (command.writes() ? call.contentBytes() : 0);
    // Each read leaves a condition for the commit, and the collector cannot take an exclusive
    // one's.
    long values = writtenValues + (command.writes() ? valueCount : exclusive == null ? 0 : 1);
    Wire.checkRequest(bytes);
    Limits.checkValues(values);
    if (caller.token() != null) {
      // The token is checked against the current tree, because a session may have begun after its
      // token was revoked.
      call.backend().execute(caller.guard(new Reads.Revision()));
    }
    R result = current().execute(new Caller(caller.access(), null).guard(command));
    writtenBytes = bytes;
    writtenValues = values;
    return result;
  }

  /** Runs a numbered batch, with the session's checks in place of its first step. */
  synchronized @Nullable Value commit(
      SequencedWrite numbered, List<Command<?>> steps, Backend backend) {
    List<Command<?>> checked = new ArrayList<>(steps);
    checked.set(0, new Composites.Batch(current().checks()));
    boolean hasReservation = steps.get(steps.size() - 1) instanceof Reservations.GiveWay;
    if (mode == Session.Mode.SHARED && !hasReservation) {
      checked.add(Reservations.GiveWay.UNRESERVED);
    }
    return backend.execute(caller.guard(numbered.with(new Composites.Batch(checked))));
  }

  private void takeTurn(Backend backend) {
    if (open(backend)) {
      ended.join();
      close();
    }
  }

  private boolean open(Backend backend) {
    try {
      // Transactions under a subtree token queue only behind other tokens for that subtree. They
      // never take the store-wide lock, so they cannot hold up the whole store.
      Session.Mode storeWide = caller.access().scope().isRoot() ? mode : Session.Mode.SHARED;
      Session opened = backend.begin(storeWide);
      synchronized (this) {
        exclusive = storeWide == Session.Mode.EXCLUSIVE ? opened : null;
        session = new SoftReference<>(opened);
        isOpen = true;
      }
      begun.complete(true);
      return true;
    } catch (RuntimeException | Error e) {
      begun.completeExceptionally(Bugs.asException(e));
      return false;
    }
  }

  private synchronized void close() {
    Session open = exclusive == null ? session.get() : exclusive;
    exclusive = null;
    session.clear();
    isOpen = false;
    if (open != null) {
      open.close();
    }
  }

  private Session current() {
    Session open = session.get();
    if (!isOpen) {
      throw new LoamException(LoamException.Kind.LOCK_LOST, "the transaction is over");
    } else if (open == null) {
      throw new LoamException(
          LoamException.Kind.UNAVAILABLE,
          "the open transactions took more than the server's heap allows; nothing was committed, so run it again");
    }
    return open;
  }
}
