package dev.loam.server.access;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.commands.history.Authored;
import dev.loam.internal.commands.history.PastReads;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.MemoryMeter;
import dev.loam.internal.memory.Heap;
import dev.loam.internal.process.SystemUser;
import dev.loam.internal.value.Packed;
import dev.loam.server.audit.Action;
import dev.loam.server.audit.AuditTrail;
import dev.loam.server.net.Network;
import io.netty.channel.Channel;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Whoever sent a request.
 *
 * @param access what the caller may do
 * @param token the stored token that it presented, or null if its access cannot be revoked
 * @param trail its way into the audit log, or null if there is no such log
 */
public record Caller(Access access, @Nullable Token token, @Nullable AuditTrail trail) {

  /** The holder of the server's own token, or anybody where none is asked for. */
  public static final Caller OWNER = new Caller(Access.FULL, null, null);

  /** An anonymous caller, on a route that needs no token. No user's key lies within this scope. */
  public static final Caller ANONYMOUS =
      new Caller(new Access(Packed.systemRoot(), true), null, null);

  /** Returns this caller with a way into the audit log, if there is one. */
  public Caller with(@Nullable AuditTrail way) {
    return way == null ? this : new Caller(access, token, way);
  }

  /** Logs what is no command, such as a backup, if there is an audit log. */
  public void audit(String operation, @Nullable Key key, AuditTrail.Outcome outcome) {
    if (trail != null) {
      trail.record(new Action(operation, key), outcome);
    }
  }

  /**
   * Wraps a command so that it runs within the caller's access and limits. It fails once the token
   * has been revoked.
   */
  public <R> Command<R> guard(Command<R> command, @Nullable MemoryMeter meter) {
    Command<R> guarded = limit(command, meter);
    return trail == null ? guarded : trail.mark(guarded);
  }

  private <R> Command<R> limit(Command<R> command, @Nullable MemoryMeter meter) {
    return new Composites.Bounded<>(
        Heap.COMMAND_BOUND_BYTES,
        token == null
            ? Composites.Guarded.of(access, byThisUser(command))
            : new TokenCommands.Authorized<>(token, command),
        meter);
  }

  /** The nodes of a cluster may run as different users, so the name travels with the write. */
  private static <R> Command<R> byThisUser(Command<R> command) {
    return command.writes() ? new Authored<>(SystemUser.NAME, command) : command;
  }

  /** Returns the oldest revision after which the caller may be shown commits. It may wait. */
  public long firstVisibleRevision(Backend backend) {
    return token == null ? 0 : backend.execute(limit(new PastReads.FirstVisible(), null));
  }

  /** Guards a command that takes little memory, or that is printed to a stream, which counts it. */
  public <R> Command<R> guard(Command<R> command) {
    return guard(command, null);
  }

  /**
   * Checks that the token has not been revoked, and completes the reply on any thread, with a null
   * failure if it is valid. Call this between taking events from a feed and sending them, so that
   * nothing written after a revocation is sent.
   */
  public void confirm(Backend backend, Reply<Object> reply) {
    if (token == null) {
      reply.complete(null, null);
    } else {
      backend.submit(limit(new Reads.Revision(), null), reply);
    }
  }

  /** Closes a long-lived channel within a second of the token's revocation. */
  public void closeOnRevocation(Backend backend, Channel channel) {
    if (token == null) {
      return;
    }
    Reply<Object> verdict =
        (result, failure) -> {
          if (failure instanceof LoamException e && e.kind() == LoamException.Kind.DENIED) {
            Network.hangUp(channel);
          }
        };
    Future<?> checks =
        channel
            .eventLoop()
            .scheduleWithFixedDelay(
                () -> confirm(backend, verdict), 500, 500, TimeUnit.MILLISECONDS);
    channel.closeFuture().addListener(closed -> checks.cancel(false));
  }
}
