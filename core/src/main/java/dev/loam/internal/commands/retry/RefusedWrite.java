package dev.loam.internal.commands.retry;

import dev.loam.LoamException;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;

/**
 * A write that always fails. A client sends it under the sequence number of a write whose outcome
 * is unknown. If that write was applied, the client gets its receipt. If not, this failure takes
 * its number, so no delayed copy of it can apply later.
 */
public record RefusedWrite(LoamException.Kind kind, String message)
    implements WriteCommand<Void>, Returns.Nothing {
  private static final int CONFLICT = 5;
  private static final int LOCK_LOST = 8;

  /** A client must not be able to pass its own message off as damage to the store. */
  public RefusedWrite {
    if (kind != LoamException.Kind.CONFLICT && kind != LoamException.Kind.LOCK_LOST) {
      throw LoamException.invalid("a write is settled only as a conflict or a lost lock");
    }
  }

  public static RefusedWrite decode(Decoder in) {
    LoamException.Kind kind =
        switch (in.u8()) {
          case CONFLICT -> LoamException.Kind.CONFLICT;
          case LOCK_LOST -> LoamException.Kind.LOCK_LOST;
          default -> LoamException.Kind.INVALID; // The constructor refuses it.
        };
    return new RefusedWrite(kind, in.text());
  }

  @Override
  public Void run(Context context) {
    throw LoamException.of(kind, message);
  }

  @Override
  public void encode(Encoder out) {
    CommandCode.REFUSED_WRITE
        .writeTo(out)
        .u8(kind == LoamException.Kind.CONFLICT ? CONFLICT : LOCK_LOST)
        .text(message);
  }
}
