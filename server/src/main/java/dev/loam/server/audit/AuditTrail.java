package dev.loam.server.audit;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.retry.IdempotentWrite;
import dev.loam.internal.commands.retry.SequencedWrite;
import dev.loam.internal.commands.retry.WriteOutcome;
import dev.loam.internal.commands.retry.WriteSeries;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.NodeDescription;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.WrappingCommand;
import dev.loam.internal.value.json.Data;
import dev.loam.internal.value.json.JsonWriter;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One client's way into the audit log: an HTTP request's, or a binary connection's. */
public final class AuditTrail {
  /**
   * How an action has ended. A write that fails in any other way changed nothing, and has no line.
   */
  public enum Outcome {
    OK,
    DENIED,
    UNKNOWN
  }

  private static final Map<String, Value> NO_TOKEN = Map.of("token", Value.NULL);

  private final AuditLog log;
  private final String listener;
  private final Value address;
  private volatile Map<String, Value> token = NO_TOKEN;
  private volatile boolean hasRefusal;

  public AuditTrail(AuditLog log, String listener, @Nullable SocketAddress peer) {
    this.log = log;
    this.listener = listener;
    this.address =
        peer instanceof InetSocketAddress internet
            ? Value.of(NetUtil.toSocketAddressString(internet))
            : Value.NULL;
  }

  /** Notes that the client has the server's own token. */
  public void identifyAsOwner() {
    token = Map.of("token", Value.of("server"));
  }

  /** Notes which stored token the client has, from that token's description. */
  public void identify(Value description) {
    token =
        Map.of(
            "token",
            Value.of(TokenCommands.name(description)),
            "token_id",
            description.fetch("id"));
  }

  /** Returns whether a refusal has had its line already. */
  public boolean hasRefusal() {
    return hasRefusal;
  }

  /** Returns the command marked as this client's, so that its outcome finds its way here. */
  public <R> Command<R> mark(Command<R> command) {
    return new Audited<>(this, command);
  }

  /** Writes one line. */
  public void record(Action action, Outcome outcome) {
    if (outcome == Outcome.DENIED) {
      hasRefusal = true;
      log.appendRefusal(
          token.equals(NO_TOKEN) ? log.strangers() : log.tokenHolders(),
          omitted -> line(action, outcome, omitted));
    } else {
      log.append(line(action, outcome, 0));
    }
  }

  private byte[] line(Action action, Outcome outcome, long omittedRefusals) {
    Key key = action.key();
    Map<String, Value> line = new HashMap<>(token);
    if (omittedRefusals > 0) {
      line.put("omitted", Value.of(omittedRefusals));
    }
    line.putAll(action.details());
    line.put("time", NodeDescription.time(System.currentTimeMillis()));
    line.put("listener", Value.of(listener));
    line.put("address", address);
    line.put("operation", Value.of(action.operation()));
    line.put("key", key == null ? Value.NULL : key.toValue());
    line.put("outcome", Value.of(Action.lowerCase(outcome)));
    byte[] json = JsonWriter.compact(Data.of(Value.object(line)));
    byte[] whole = Arrays.copyOf(json, json.length + 1);
    whole[json.length] = '\n';
    return whole;
  }

  /** Writes the lines for a command that has ended: one for each write that it holds. */
  void record(Command<?> command, @Nullable Object result, @Nullable RuntimeException failure) {
    Command<?> inner = inside(command);
    if (failure != null) {
      recordFailure(command, failure);
    } else if (command instanceof WrappingCommand<?>) {
      record(requireNonNull(inner), result, null);
    } else if (inner != null) {
      recordOutcome(inner, (Value) result);
    } else if (command instanceof WriteSeries series) {
      for (int i = 0; i < series.steps().size(); i++) {
        recordOutcome(series.steps().get(i), WriteSeries.outcome((Value) result, i));
      }
    } else if (command instanceof Composites.Batch batch) {
      for (int i = 0; i < batch.steps().size(); i++) {
        record(batch.steps().get(i), requireNonNull((List<?>) result).get(i), null);
      }
    } else if (isLoggedWrite(command)) {
      Action.of(command).forEach(action -> record(action, Outcome.OK));
    }
  }

  /** A write with a receipt gives its refusal as a result. */
  private void recordOutcome(Command<?> write, @Nullable Value outcome) {
    Object result;
    try {
      result = write.decodeResult(WriteOutcome.open(outcome));
    } catch (LoamException refusal) {
      recordFailure(write, refusal);
      return;
    }
    record(write, result, null);
  }

  private void recordFailure(Command<?> command, RuntimeException failure) {
    LoamException.Kind kind =
        failure instanceof LoamException e ? e.kind() : LoamException.Kind.INTERNAL;
    if (kind == LoamException.Kind.DENIED) {
      // A commit is refused as a whole, so each key that it asked for is named, by its last step.
      Map<Key, Action> byKey = new LinkedHashMap<>();
      List<Action> actions = steps(command).flatMap(step -> Action.of(step).stream()).toList();
      for (Action action : actions) {
        if (action.key() != null) {
          byKey.put(action.key(), action);
        }
      }
      for (Action action : byKey.isEmpty() ? actions.stream().limit(1).toList() : byKey.values()) {
        record(action, Outcome.DENIED);
      }
    } else if (kind == LoamException.Kind.OUTCOME_UNKNOWN || kind == LoamException.Kind.INTERNAL) {
      steps(command)
          .filter(AuditTrail::isLoggedWrite)
          .flatMap(write -> Action.of(write).stream())
          .forEach(action -> record(action, Outcome.UNKNOWN));
    }
  }

  private static boolean isLoggedWrite(Command<?> command) {
    return command.writes() && !Action.isBookkeeping(command);
  }

  /** Returns the commands that a command consists of, at any depth. */
  private static Stream<Command<?>> steps(Command<?> command) {
    Command<?> inner = inside(command);
    if (inner != null) {
      return steps(inner);
    } else if (command instanceof WriteSeries series) {
      return series.steps().stream().flatMap(AuditTrail::steps);
    } else if (command instanceof Composites.Batch batch) {
      return batch.steps().stream().flatMap(AuditTrail::steps);
    }
    return Stream.of(command);
  }

  /** Returns the one command that a command is wrapped around, if there is one. */
  private static @Nullable Command<?> inside(Command<?> command) {
    if (command instanceof WrappingCommand<?> wrapper) {
      return wrapper.command();
    } else if (command instanceof SequencedWrite numbered) {
      return numbered.command();
    }
    return command instanceof IdempotentWrite keyed ? keyed.command() : null;
  }
}
