package dev.loam.internal.commands.tree;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.SingleEditCommand;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Marks;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.codec.JsonLiterals;
import dev.loam.internal.value.codec.Utf8;
import dev.loam.internal.value.json.Data;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** The commands that replace, edit and delete values. A lifetime of null means none was given. */
public final class Writes {
  private Writes() {}

  /** Replaces a value, and gives the commit's revision. */
  public record Put(Key key, Value value, @Nullable Lifetime lifetime)
      implements SingleEditCommand<Long>, Returns.OfLong {
    @Override
    public Long run(Context context) {
      context.edit().put(key, KeptMarks.ofData(context, key, value), lifetime);
      return context.revision();
    }

    @Override
    public Key likelyKey() {
      return key;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.PUT.writeTo(out).key(key).value(value).lifetime(lifetime);
    }
  }

  /** Stores a reference that reaches as far as the caller, and gives the commit's revision. */
  public record PutReference(Key key, Key target, @Nullable Lifetime lifetime)
      implements SingleEditCommand<Long>, Returns.OfLong {
    @Override
    public Long run(Context context) {
      context.access().checkRead(target);
      byte[] stored = Marks.stored(Utf8.encode(text()), context.access().scope());
      context.edit().put(key, Packed.scalar(Value.Type.STRING, stored), lifetime);
      return context.revision();
    }

    /** A reference's text has no escapes, so some names could only be misread. */
    private String text() {
      boolean isSpellable = !target.isRoot();
      for (String name : target.names()) {
        isSpellable &=
            !name.isEmpty() && !name.startsWith("!") && (target.size() == 1 || !name.contains(" "));
      }
      if (!isSpellable) {
        throw LoamException.invalid(
            "cannot refer to "
                + target
                + ": a target needs names that are not empty and do not start with !, and only a"
                + " lone name may hold a space");
      }
      return "!" + String.join(" ", target.names());
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.PUT_REFERENCE.writeTo(out).key(key).key(target).lifetime(lifetime);
    }
  }

  /** Deletes a node, and gives whether there was one. */
  public record Delete(Key key) implements SingleEditCommand<Boolean>, Returns.OfBoolean {
    @Override
    public Boolean run(Context context) {
      return context.edit().delete(key);
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.DELETE.writeTo(out).key(key);
    }
  }

  /** Adds to an integer, or to text that spells one, and gives the sum as a number. */
  public record Increment(Key key, Value amount, @Nullable Lifetime lifetime)
      implements SingleEditCommand<Value>, Returns.OfValue {
    @Override
    public Value run(Context context) {
      BigInteger step = integer(Data.of(amount));
      if (step == null) {
        throw LoamException.invalid("cannot add to " + key + ": the amount is not an integer");
      }
      LiveNode node = context.inspect(key);
      BigInteger held = node == null ? BigInteger.ZERO : storedInteger(node);
      if (held == null) {
        throw Editor.wrongType(
            "add to", key, requireNonNull(node).type(), "that is not an integer");
      }
      Value sum = Value.of(held.add(step));
      boolean isText = node != null && node.type() == Value.Type.STRING;
      context.edit().update(key, isText ? Value.of(sum.asString()) : sum, lifetime);
      return sum;
    }

    private static @Nullable BigInteger storedInteger(LiveNode node) {
      boolean mayBeOne = node.type().isScalar() && node.size() <= 1 + Limits.NUMBER_DIGITS;
      return mayBeOne ? integer(node) : null;
    }

    private static @Nullable BigInteger integer(Data data) {
      if (data.type() != Value.Type.NUMBER && data.type() != Value.Type.STRING) {
        return null;
      }
      byte[] text = data.bytes();
      int digits = JsonLiterals.digits(text);
      int sign = text.length > 0 && (text[0] == '-' || text[0] == '+') ? 1 : 0;
      boolean isInteger =
          digits > 0 && digits <= Limits.NUMBER_DIGITS && sign + digits == text.length;
      return isInteger ? new BigInteger(new String(text, US_ASCII)) : null;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.INCREMENT.writeTo(out).key(key).value(amount).lifetime(lifetime);
    }
  }

  /**
   * Applies a JSON Merge Patch (RFC 7396), and gives the store's revision. It touches only what the
   * patch names, and an object that it edits keeps its lifetime.
   */
  public record Merge(Key key, Value patch, @Nullable Lifetime lifetime)
      implements WriteCommand<Long>, Returns.OfLong {
    @Override
    public Long run(Context context) {
      MergeRule.PATCH.apply(context, key, KeptMarks.ofData(context, key, patch), lifetime);
      return context.revision();
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.MERGE.writeTo(out).key(key).value(patch).lifetime(lifetime);
    }
  }
}
