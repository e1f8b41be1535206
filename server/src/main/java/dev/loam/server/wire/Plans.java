package dev.loam.server.wire;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.backend.Session;
import dev.loam.internal.commands.Commands;
import dev.loam.internal.commands.history.Reverts;
import dev.loam.internal.commands.retry.SequencedWrite;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.StreamingCommand;
import dev.loam.internal.remote.Wire;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.server.access.Caller;
import dev.loam.server.audit.AuditTrail;
import dev.loam.server.net.PendingRequest;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decodes each kind of request into a {@link Plan} that is confined to the caller's access. */
final class Plans {
  private Plans() {}

  static Plan decode(Wire.Request type, long id, Decoder in, Caller caller) {
    return switch (type) {
      case WORDS -> CommandLineCall.decode(in, id, caller);
      case WORDS_AND_CALLER -> CommandLineCall.decodeWithCaller(in, caller);
      case WORDS_AND_INPUT -> CommandLineCall.decodeWithInput(in, caller);
      case PING -> call -> call.complete(null, null);
      case EXECUTE -> new Execute(Commands.decode(in), caller);
      case PRINT -> Streaming.report(StreamingCommand.require(Commands.decode(in)), caller);
      case BACKUP -> {
        // A backup holds Loam's own records too, such as those of the other tokens.
        requireFullAccess(caller, "backup", "back up");
        if (id < Wire.BACKUP_FORMAT) {
          throw new LoamException(
              LoamException.Kind.UNAVAILABLE,
              "this server's backups have format 2, which Loam 0.1.0 cannot store; upgrade Loam");
        }
        caller.audit("backup", Key.root(), AuditTrail.Outcome.OK);
        yield Streaming.backup();
      }
      case COMPACT -> {
        requireFullAccess(caller, "compact", "compact");
        yield call -> call.onWorker(() -> compact(call));
      }
      case FORGET -> forget(Commands.decode(in), caller);
      case CHECK -> {
        requireFullAccess(caller, "check", "check");
        yield call -> call.onWorker(() -> Value.of(call.backend().check()));
      }
      case FOLLOW -> {
        Interest interest = new Interest(in.choice(Interest.Kind.values()), in.key());
        requireReach(caller, interest.key());
        yield new FeedSender(interest.within(caller.access().scope()), in.signed());
      }
      case BEGIN -> new HeldSession(in.choice(Session.Mode.values()), in.number(), caller);
      case STEP -> step(Commands.decode(in), in.counted());
      case COMMIT -> commit(Commands.decode(in));
      case END -> new Unanswered(call -> call.connection.endSession());
      case RENEW -> new Unanswered(call -> {}); // Its arrival has renewed the lease.
    };
  }

  private static void requireReach(Caller caller, Key followed) {
    try {
      caller.access().checkRead(followed);
    } catch (LoamException refusal) {
      caller.audit("watch", followed, AuditTrail.Outcome.DENIED);
      throw refusal;
    }
  }

  private static void requireFullAccess(Caller caller, String operation, String action) {
    if (!caller.access().equals(Access.FULL)) {
      caller.audit(operation, Key.root(), AuditTrail.Outcome.DENIED);
      throw new LoamException(
          LoamException.Kind.DENIED,
          "cannot " + action + " the store: the token is limited; use the server's own token");
    }
  }

  private static @Nullable Value compact(WireCall call) {
    call.backend().compact();
    call.connection.caller.audit("compact", Key.root(), AuditTrail.Outcome.OK);
    return null;
  }

  private static Plan forget(Command<?> command, Caller caller) {
    if (!(command instanceof Reverts.Forget forgetting)) {
      throw LoamException.invalid("only a key's history can be forgotten");
    }
    return call ->
        call.onWorker(
            () -> {
              call.backend().forget(caller.guard(forgetting));
              return null;
            });
  }

  private static Plan step(Command<?> command, long valueCount) {
    return call -> {
      HeldSession session = call.connection.session();
      call.onWorker(() -> call.read(command, step -> session.step(step, call, valueCount)));
    };
  }

  private static Plan commit(Command<?> command) {
    if (command instanceof SequencedWrite numbered
        && numbered.command() instanceof Composites.Batch batch
        && !batch.steps().isEmpty()) {
      return call -> {
        HeldSession session = call.connection.session();
        call.onWorker(() -> session.commit(numbered, batch.steps(), call));
      };
    }
    throw LoamException.invalid("a commit must be a numbered batch");
  }

  private record Execute(Command<?> command, Caller caller) implements Plan {
    @Override
    public PendingRequest.Order order() {
      return PendingRequest.Order.of(command);
    }

    @Override
    public void start(WireCall call) {
      Command<?> guarded = caller.guard(command, call);
      Supplier<Context> ownCopy = call.ownCopyFor(command);
      if (ownCopy != null) {
        call.onWorker(() -> call.read(guarded, read -> read.run(ownCopy.get())));
      } else {
        call.submit(guarded, () -> call.read(guarded, call.backend()::execute));
      }
    }
  }

  private record Unanswered(Plan effect) implements Plan {
    @Override
    public boolean isTimed() {
      return false;
    }

    @Override
    public void start(WireCall call) {
      effect.start(call);
      call.complete(null, null);
    }

    @Override
    public boolean finish(WireCall call, @Nullable Value result) {
      return true;
    }
  }
}
