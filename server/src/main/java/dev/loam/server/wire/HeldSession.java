package dev.loam.server.wire;

import static java.util.Objects.requireNonNull;

import dev.loam.LoamException;
import dev.loam.Value;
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
import dev.loam.server.net.PinnedSnapshots;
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

  /** What the session keeps for each key that it has read, beside the key's names. */
  private static final int BYTES_PER_CHECK = 200;

  private final Session.Mode mode;
  private final long leaseMillis;
  private final Caller caller;
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private final CompletableFuture<Boolean> begun = new CompletableFuture<>();

  private @Nullable Session session;
  private PinnedSnapshots.@Nullable Pin pin;
  private volatile boolean isRevoked;

  /** The estimated heap for the session's changes and the keys that it has read. */
  private long heldBytes;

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
                open(call);
                whenEnded(() -> door.services.workers().execute(this::close));
              });
      return;
    }
    Runnable lockTask = () -> takeTurn(call);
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
    long values = writtenValues + (command.writes() ? valueCount : 0);
    Wire.checkRequest(bytes);
    Limits.checkValues(values);
    if (caller.token() != null) {
      // The token is checked against the current tree, because a session may have begun after its
      // token was revoked.
      call.backend().execute(caller.guard(new Reads.Revision()));
    }
    Session open = current();
    int checksBefore = open.heldCheckCount();
    R result;
    try {
      result = open.execute(new Caller(caller.access(), null, caller.trail()).guard(command, call));
      heldBytes += command.writes() ? call.commandBytes() : 0;
    } finally {
      // A step that is refused has read its keys too.
      long newChecks = (long) open.heldCheckCount() - checksBefore;
      heldBytes += newChecks == 0 ? 0 : newChecks * BYTES_PER_CHECK + call.contentBytes();
      requireNonNull(pin).setOwnBytes(heldBytes);
    }
    writtenBytes = bytes;
    writtenValues = values;
    return result;
  }

  /** Runs a numbered batch, with the session's checks in place of its first step. */
  synchronized @Nullable Value commit(
      SequencedWrite numbered, List<Command<?>> steps, WireCall call) {
    List<Command<?>> checked = new ArrayList<>(steps);
    checked.set(0, new Composites.Batch(current().checks()));
    boolean hasReservation = steps.get(steps.size() - 1) instanceof Reservations.GiveWay;
    if (mode == Session.Mode.SHARED && !hasReservation) {
      checked.add(Reservations.GiveWay.UNRESERVED);
    }
    return call.backend().execute(caller.guard(numbered.with(new Composites.Batch(checked)), call));
  }

  private void takeTurn(WireCall call) {
    if (open(call)) {
      ended.join();
      close();
    }
  }

  private boolean open(WireCall call) {
    try {
      // Transactions under a subtree token queue only behind other tokens for that subtree. They
      // never take the store-wide lock, so they cannot hold up the whole store.
      Session.Mode storeWide = caller.access().scope().isRoot() ? mode : Session.Mode.SHARED;
      Session opened = call.backend().begin(storeWide);
      synchronized (this) {
        session = opened;
        pin =
            call.connection.door.services.snapshots().pin(call.connection.channel(), this::revoke);
      }
      begun.complete(true);
      return true;
    } catch (RuntimeException | Error e) {
      begun.completeExceptionally(Bugs.asException(e));
      close();
      return false;
    }
  }

  private void revoke() {
    isRevoked = true;
    ended.complete(true);
  }

  private synchronized void close() {
    Session open = session;
    session = null;
    if (pin != null) {
      pin.close();
      pin = null;
    }
    if (open != null) {
      open.close();
    }
  }

  private Session current() {
    if (isRevoked) {
      throw new LoamException(
          LoamException.Kind.UNAVAILABLE,
          "the transaction was ended, because its snapshot and its writes kept more memory than the"
              + " server's heap allows; nothing was committed, so run it again");
    } else if (session == null) {
      throw new LoamException(LoamException.Kind.LOCK_LOST, "the transaction is over");
    }
    return session;
  }
}
