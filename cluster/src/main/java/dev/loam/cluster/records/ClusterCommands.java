package dev.loam.cluster.records;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.commands.Commands;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.SystemKeys;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.value.codec.Coded;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.Map;

/** Reads any command back from Raft's log. */
public final class ClusterCommands {
  /** The first byte of these commands, with which no {@link CommandCode} starts. */
  private static final int FAMILY = 0xFF;

  static final Key AREA = SystemKeys.of("cluster");
  private static final Key COMPACTIONS = AREA.child("compactions");

  enum Op implements Coded {
    ENROL(0),
    RETIRE(1),
    DISBAND(2),
    QUEUE(3),
    LEAVE(4),
    COMPACT(5),
    PAD(6),
    CLAIM(7);

    private final int code;

    Op(int code) {
      this.code = code;
    }

    @Override
    public int code() {
      return code;
    }
  }

  private ClusterCommands() {}

  /** Returns the command in these bytes, or else one that fails as reading them did. */
  public static Command<?> decodeOrRefuse(byte[] bytes, int from, int end) {
    try {
      return decode(bytes, from, end);
    } catch (RuntimeException e) {
      return new Unreadable(e);
    }
  }

  private record Unreadable(RuntimeException failure)
      implements WriteCommand<Void>, Returns.Nothing {
    @Override
    public Void run(Context context) {
      throw failure;
    }

    @Override
    public void encode(Encoder out) {
      throw failure;
    }
  }

  private static Command<?> decode(byte[] bytes, int from, int end) {
    if ((bytes[from] & 0xFF) != FAMILY) {
      return Commands.decode(Decoder.trusted(bytes, from, end));
    }
    Decoder in = Decoder.trusted(bytes, from + 1, end);
    return switch (in.code(Op.values())) {
      case ENROL -> new Roster.Enrol(in.text(), in.text(), in.text(), in.text());
      case RETIRE -> new Roster.Retire(in.text());
      case DISBAND -> new Roster.Disband();
      case QUEUE -> new TurnQueue.Stand(in.text());
      case LEAVE -> new TurnQueue.Leave(in.text());
      case COMPACT -> new Compact();
      case CLAIM -> new Roster.Claim(in.text(), in.text());
      case PAD -> new Pad(in.count());
    };
  }

  static Encoder start(Encoder out, Op op) {
    return out.u8(FAMILY).code(op);
  }

  /** Returns the members of one of the cluster's objects, in order. */
  static Map<String, Value> members(Context context, Key key) {
    LiveNode node = context.inspect(key);
    return node == null ? Map.of() : node.value().asMap();
  }

  /** Asks every node to compact its files, and gives the number of this request. */
  public record Compact() implements WriteCommand<Long>, Returns.OfLong {
    /** Returns the number of the latest request, or 0. */
    public static long latest(Context context) {
      LiveNode count = context.inspect(COMPACTIONS);
      return count == null ? 0 : count.value().asLong();
    }

    @Override
    public Long run(Context context) {
      long number = latest(context) + 1;
      context.edit().put(COMPACTIONS, Value.of(number), null);
      return number;
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.COMPACT);
    }
  }

  /** Does nothing but take up room in the log, so that a segment is closed and can be purged. */
  public record Pad(int bytes) implements WriteCommand<Void>, Returns.Nothing {
    @Override
    public Void run(Context context) {
      return null;
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.PAD).bytes(new byte[bytes]);
    }
  }
}
