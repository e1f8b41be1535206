package dev.loam.internal.commands.tokens;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.NodeDescription;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.ReadCommand;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.SystemKeys;
import dev.loam.internal.machine.WrappingCommand;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.codec.Utf8;
import java.io.IOException;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The commands on tokens. Only a caller who may write the whole tree may manage them: a limited
 * token that could make others would outlive its own revocation.
 */
public final class TokenCommands {
  private static final Key AREA = SystemKeys.of("tokens");

  private TokenCommands() {}

  /** Returns what a token allows, from the description that these commands give. */
  public static Access access(Value description) {
    Value[] scope = Packed.children(description.fetch("key"));
    byte[][] names = new byte[scope.length][];
    for (int i = 0; i < names.length; i++) {
      names[i] = Packed.content(scope[i]);
    }
    return new Access(Packed.key(names), description.fetch("read_only").asBoolean());
  }

  /** Returns what a token is known by in a record of who did what: its name, or else its id. */
  public static String name(Value description) {
    return description.get("name").orElse(description.fetch("id")).asString();
  }

  /** Returns whether a token opens only a server's metrics, whatever its {@link #access}. */
  public static boolean isMetricsOnly(Value description) {
    return description.get("metrics_only").isPresent();
  }

  /** Returns the refusal of all else to a token for the metrics. */
  public static LoamException onlyMetrics() {
    return new LoamException(
        LoamException.Kind.DENIED, "the token opens only /metrics; use another for the data");
  }

  /** Returns the refusal of a token that the store does not know. */
  public static LoamException unknown() {
    return new LoamException(
        LoamException.Kind.DENIED,
        "the token is wrong, has expired or has been revoked; ask for a new one");
  }

  private static @Nullable Value describe(Context context, Token token) {
    LiveNode node = context.inspect(AREA.child(token.id()));
    if (node == null) {
      return null;
    }
    Value record = node.value();
    boolean isSame =
        MessageDigest.isEqual(Packed.bytes(record.fetch("hash")), Utf8.encode(token.hash()));
    return isSame ? record.fetch("description") : null;
  }

  /**
   * Adds a token, and gives its {@code id}, {@code key}, {@code read_only} and {@code created}, and
   * any {@code name}, {@code expires} and {@code metrics_only}. It expires no later than the token
   * that creates it.
   */
  public record Create(Token token, Access access, TokenTerms terms)
      implements WriteCommand<Value>, Returns.OfValue {
    public Create {
      if (terms.metricsOnly() && !access.scope().isRoot()) {
        throw LoamException.invalid("a token for the metrics reaches no key; leave the path out");
      }
    }

    public Create(Token token, Access access) {
      this(token, access, TokenTerms.NONE);
    }

    @Override
    public Value run(Context context) {
      context.access().checkFull("manage tokens");
      TokenTerms granted = terms.within(context.tokenTtlMillis());
      Value description = description(context.nowMillis(), granted.ttlMillis());
      Value record =
          Value.object(Map.of("hash", Value.of(token.hash()), "description", description));
      context.edit().put(AREA.child(token.id()), record, granted.lifetime());
      return description;
    }

    private Value description(long nowMillis, long ttlMillis) {
      Map<String, Value> members = new TreeMap<>();
      members.put("id", Value.of(token.id()));
      members.put("key", access.scope().toValue());
      members.put("read_only", Value.of(access.readOnly() || terms.metricsOnly()));
      members.put("created", NodeDescription.time(nowMillis));
      if (!terms.name().isEmpty()) {
        members.put("name", Value.of(terms.name()));
      }
      if (ttlMillis > 0) {
        members.put("expires", NodeDescription.time(nowMillis + ttlMillis));
      }
      if (terms.metricsOnly()) {
        members.put("metrics_only", Value.of(true));
      }
      return Value.object(members);
    }

    @Override
    public void encode(Encoder out) {
      (terms.isNone() ? CommandCode.TOKEN_CREATE : CommandCode.TOKEN_CREATE_WITH_TERMS)
          .writeTo(out)
          .text(token.hash())
          .key(access.scope())
          .flag(access.readOnly());
      if (!terms.isNone()) {
        out.text(terms.name()).number(terms.ttlMillis()).flag(terms.metricsOnly());
      }
    }
  }

  /** Gives a list that describes the tokens whose subtree lies at or beneath a key. */
  public record ListTokens(Key key) implements ReadCommand<Value>, Returns.OfValue {
    @Override
    public Value run(Context context) {
      context.access().checkFull("manage tokens");
      List<Value> found = new ArrayList<>();
      LiveNode area = context.inspect(AREA);
      if (area != null) {
        for (LiveNode.Walk walk = area.children(); walk.next(); ) {
          Value description = walk.member().value().fetch("description");
          if (access(description).scope().startsWith(key)) {
            context.collect(Context.heapBytes(description) / 4);
            found.add(description);
          }
        }
      }
      return Value.list(found);
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.TOKEN_LIST.writeTo(out).key(key);
    }
  }

  /** Removes a token, and gives whether there was one with that id. */
  public record Revoke(String id) implements WriteCommand<Boolean>, Returns.OfBoolean {
    @Override
    public Boolean run(Context context) {
      context.access().checkFull("manage tokens");
      return context.edit().delete(AREA.child(id));
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.TOKEN_REVOKE.writeTo(out).text(id);
    }
  }

  /** Gives a token's description, if the store knows it. */
  public record Verify(Token token)
      implements ReadCommand<Optional<Value>>, Returns.OfOptionalValue {
    @Override
    public Optional<Value> run(Context context) {
      return Optional.ofNullable(describe(context, token));
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.TOKEN_VERIFY.writeTo(out).text(token.hash());
    }
  }

  /**
   * Runs a command with what a token allows. The token is looked up in the tree that the command
   * sees, so nothing runs after its revocation.
   */
  public record Authorized<R>(Token token, Command<R> command) implements WrappingCommand<R> {
    @Override
    public R run(Context context) {
      return guarded(context).run(context);
    }

    @Override
    public void print(Context context, OutputStream out) throws IOException {
      guarded(context).print(context, out);
    }

    private Command<R> guarded(Context context) {
      Value description = describe(context, token);
      if (description == null) {
        throw unknown();
      } else if (isMetricsOnly(description)) {
        throw onlyMetrics();
      }
      Access access = access(description);
      LiveNode record = requireNonNull(context.inspect(AREA.child(token.id())));
      context.presentToken(Utf8.encode(name(description)), access, record);
      return new Composites.Guarded<>(access, command);
    }

    @Override
    public void encode(Encoder out) {
      command.encode(CommandCode.AUTHORIZED.writeTo(out).text(token.hash()));
    }
  }
}
