package dev.loam.internal.commands.retry;

import dev.loam.LoamException;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.value.codec.Encoder;

/**
 * Fails. Sent under the number of a write that is in doubt, it settles that write without applying
 * it: the sender hears the write's outcome if there is one, and else no copy of it can apply later.
 */
public record RefusedWrite(LoamException.Kind kind, String message)
    implements WriteCommand<Void>, Returns.Nothing {
  /** A client must not be able to pass its own words off as damage to the store. */
  public RefusedWrite {
    if (kind != LoamException.Kind.CONFLICT && kind != LoamException.Kind.LOCK_LOST) {
      throw LoamException.invalid("a write is settled only as a conflict or a lost lock");
    }
  }

  @Override
  public Void run(Context context) {
    throw LoamException.of(kind, message);
  }

  @Override
  public void encode(Encoder out) {
    CommandCode.REFUSED_WRITE.writeTo(out).choice(kind).text(message);
  }
}
