package dev.loam.internal.commands.tree;

import dev.loam.ConflictException;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.ReadCommand;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.machine.StreamingCommand;
import dev.loam.internal.machine.TransactionDraft;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.codec.Utf8;
import dev.loam.internal.value.json.JsonWriter;
import dev.loam.internal.value.json.YamlWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The commands that look at the tree. A missing key gives an empty result. */
public final class Reads {
  private Reads() {}

  /** Gives the value. It renews idle nodes, and may fade. */
  public record Get(Key key) implements ReadCommand<Optional<Value>>, Returns.OfOptionalValue {
    @Override
    public Optional<Value> run(Context context) {
      LiveNode node = context.read(key);
      return node == null ? Optional.empty() : Optional.of(node.held());
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.GET.writeTo(out).key(key);
    }
  }

  /** Gives true or false. */
  public record Exists(Key key) implements ReadCommand<Boolean>, Returns.OfBoolean {
    @Override
    public Boolean run(Context context) {
      return context.exists(key);
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.EXISTS.writeTo(out).key(key);
    }
  }

  /** How much a {@link Describe} gives. The order is encoded. */
  public enum Detail {
    METADATA,
    /** The metadata, and the value if it is a scalar. */
    SCALAR,
    /** The metadata and the exact value. This alone renews idle nodes. */
    VALUE
  }

  /** Gives a node's metadata, and perhaps its value. */
  public record Describe(Key key, Detail detail) implements ReadCommand<Optional<NodeDescription>> {
    @Override
    public Optional<NodeDescription> run(Context context) {
      LiveNode node = context.settled(key);
      if (node == null) {
        return Optional.empty();
      }
      if (detail == Detail.VALUE) {
        context.read(key);
      }
      boolean withValue =
          detail == Detail.VALUE || (detail == Detail.SCALAR && node.type().isScalar());
      NodeDescription found =
          NodeDescription.of(context.renewed(key, node), withValue ? node.held() : null);
      // A receipt stores this result, and 0.1.0 showed no mark in it.
      boolean isV1 = context.rules() == RulesVersion.V1;
      return Optional.of(isV1 ? new NodeDescription(found.stat(), found.value(), null) : found);
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.DESCRIBE.writeTo(out).key(key).choice(detail);
    }

    @Override
    public @Nullable Value encodeResult(Optional<NodeDescription> result) {
      return result.isPresent() ? result.get().toValue() : null;
    }

    @Override
    public Optional<NodeDescription> decodeResult(@Nullable Value encoded) {
      return encoded == null ? Optional.empty() : Optional.of(NodeDescription.fromValue(encoded));
    }
  }

  /** Gives a list of an object's names: up to a limit, after a name or from the first. */
  public record Keys(Key key, @Nullable String after, long limit)
      implements ReadCommand<Optional<Value>>, Returns.OfOptionalValue {
    @Override
    public Optional<Value> run(Context context) {
      LiveNode node = context.inspect(key);
      if (node == null) {
        return Optional.empty();
      } else if (node.type() != Value.Type.OBJECT) {
        throw Editor.wrongType(
            "list the members of", key, node.type(), "only an object has members");
      }
      List<Value> names = new ArrayList<>();
      LiveNode.Walk walk = after == null ? node.children() : node.membersAfter(Utf8.encode(after));
      while (names.size() < limit && walk.next()) {
        names.add(context.hold(Packed.string(walk.name())));
      }
      return Optional.of(Value.list(names));
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.KEYS.writeTo(out).key(key).flag(after != null);
      if (after != null) {
        out.text(after);
      }
      out.number(limit);
    }
  }

  /** Prints a subtree as exact JSON, on one line if the indent is 0. Missing prints nothing. */
  public record Export(Key key, int indent) implements ReadCommand<Value>, StreamingCommand {
    @Override
    public void print(Context context, OutputStream out) throws IOException {
      LiveNode node = context.inspect(key);
      if (node != null) {
        JsonWriter.write(node, indent, out);
      }
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.EXPORT.writeTo(out).key(key).u8(indent);
    }
  }

  /** Streams a subtree exactly, as a YAML document. A missing key prints nothing. */
  public record ExportYaml(Key key) implements ReadCommand<Value>, StreamingCommand {
    @Override
    public void print(Context context, OutputStream out) throws IOException {
      LiveNode node = context.inspect(key);
      if (node != null) {
        YamlWriter.write(node, out);
      }
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.EXPORT_YAML.writeTo(out).key(key);
    }
  }

  /**
   * Who asked for a {@link Check}, which decides how its failure is reported. The order is encoded.
   */
  public enum Purpose {
    CONDITION,
    TRANSACTION
  }

  /**
   * Fails, and with it the commit that it is part of, unless a node is as expected.
   *
   * @param revision the node's revision, or {@link #ABSENT}, or {@link #PRESENT}
   */
  public record Check(Key key, long revision, Purpose purpose)
      implements ReadCommand<Void>, Returns.Nothing {
    public static final long ABSENT = 0;
    public static final long PRESENT = TransactionDraft.PRESENT;

    /** Returns a user's condition on a write. */
    public static Check that(Key key, long revision) {
      return new Check(key, revision, Purpose.CONDITION);
    }

    @Override
    public Void run(Context context) {
      String problem = problem(context.inspect(key));
      if (problem == null) {
        if (revision > 0) {
          context.dependOn(key);
        }
        return null;
      }
      throw purpose == Purpose.CONDITION
          ? new LoamException(
              LoamException.Kind.CONDITION_FAILED, "the condition failed: " + key + " " + problem)
          : new ConflictException(
              key + " has changed since the transaction read it; nothing was committed");
    }

    private @Nullable String problem(@Nullable LiveNode node) {
      if (node == null) {
        return revision == ABSENT ? null : "is missing";
      } else if (revision == PRESENT) {
        return null;
      } else if (node.revision() != revision) {
        return revision == ABSENT
            ? "exists"
            : "is at revision " + node.revision() + ", not " + revision;
      }
      return node.hasExpiredBeneath() ? "has lost a member that expired" : null;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.CHECK
          .writeTo(out)
          .flag(Packed.isSystem(key))
          .key(key)
          .signed(revision)
          .choice(purpose);
    }
  }

  /** Gives the store's revision. As the last step of a batch, that is the batch's own. */
  public record Revision() implements ReadCommand<Long>, Returns.OfLong {
    @Override
    public Long run(Context context) {
      return context.revision();
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.REVISION.writeTo(out);
    }
  }
}
