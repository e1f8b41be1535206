package dev.loam.internal.commands.tokens;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.Commands;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Descriptions;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.StreamingCommand;
import dev.loam.internal.machine.SystemKeys;
import dev.loam.internal.machine.WrappingCommand;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.codec.Utf8;
import java.io.IOException;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The commands on tokens. Only a caller who may write the whole tree may manage them: a limited
 * token that could make others would outlive its own revocation.
 */
public final class TokenCommands {
  private static final Key AREA = SystemKeys.of("tokens");

  private enum Op {
    CREATE,
    LIST,
    REVOKE,
    VERIFY,
    AUTHORIZED
  }

  private TokenCommands() {}

  public static Command decode(Decoder in) {
    return switch (in.choice(Op.values())) {
      case CREATE -> new Create(new Token(in.text()), new Access(in.key(), in.flag()));
      case LIST -> new ListTokens(in.key());
      case REVOKE -> new Revoke(in.text());
      case VERIFY -> new Verify(new Token(in.text()));
      case AUTHORIZED -> new Authorized(new Token(in.text()), Commands.decode(in));
    };
  }

  /** Returns what a token allows, from the description that these commands give. */
  public static Access access(Value description) {
    Value[] scope = Packed.children(description.fetch("key"));
    byte[][] names = new byte[scope.length][];
    for (int i = 0; i < names.length; i++) {
      names[i] = Packed.bytes(scope[i]);
    }
    return new Access(Packed.key(names), description.fetch("read_only").asBoolean());
  }

  /** Returns the refusal of a token that the store does not know. */
  public static LoamException unknown() {
    return new LoamException(
        LoamException.Kind.DENIED, "the token is wrong or has been revoked; ask for a new one");
  }

  private static Encoder start(Encoder out, Op op) {
    return out.choice(Command.Family.TOKENS).choice(op);
  }

  private static void requireFullAccess(Context context) {
    if (!context.access().equals(Access.FULL)) {
      throw new LoamException(
          LoamException.Kind.DENIED,
          "cannot manage tokens with a limited token; use the server's own");
    }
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

  /** Adds a token, and gives its {@code id}, {@code key}, {@code read_only} and {@code created}. */
  public record Create(Token token, Access access) implements Writes.Write {
    @Override
    public Value run(Context context) {
      requireFullAccess(context);
      Value description =
          Value.object(
              Map.of(
                  "id", Value.of(token.id()),
                  "key", access.scope().toValue(),
                  "read_only", Value.of(access.readOnly()),
                  "created", Descriptions.time(context.nowMillis())));
      Value record =
          Value.object(Map.of("hash", Value.of(token.hash()), "description", description));
      context.edit().put(AREA.child(token.id()), record, null);
      return description;
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.CREATE).text(token.hash()).key(access.scope()).flag(access.readOnly());
    }
  }

  /** Gives a list that describes the tokens whose subtree lies at or beneath a key. */
  public record ListTokens(Key key) implements Reads.Read {
    @Override
    public Value run(Context context) {
      requireFullAccess(context);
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
      start(out, Op.LIST).key(key);
    }
  }

  /** Removes a token, and gives whether there was one with that id. */
  public record Revoke(String id) implements Writes.Write {
    @Override
    public Value run(Context context) {
      requireFullAccess(context);
      return Value.of(context.edit().delete(AREA.child(id)));
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.REVOKE).text(id);
    }
  }

  /** Gives a token's description, or null if the store does not know it. */
  public record Verify(Token token) implements Reads.Read {
    @Override
    public @Nullable Value run(Context context) {
      return describe(context, token);
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.VERIFY).text(token.hash());
    }
  }

  /**
   * Runs a command with what a token allows. The token is looked up in the tree that the command
   * sees, so nothing runs after its revocation. It prints if the command is a {@link
   * StreamingCommand}.
   */
  public record Authorized(Token token, Command command)
      implements WrappingCommand, StreamingCommand {
    @Override
    public @Nullable Value run(Context context) {
      return guarded(context).run(context);
    }

    @Override
    public void print(Context context, OutputStream out) throws IOException {
      guarded(context).print(context, out);
    }

    private StreamingCommand guarded(Context context) {
      Value description = describe(context, token);
      if (description == null) {
        throw unknown();
      }
      return new Composites.Guarded(access(description), command);
    }

    @Override
    public void encode(Encoder out) {
      command.encode(start(out, Op.AUTHORIZED).text(token.hash()));
    }
  }
}
