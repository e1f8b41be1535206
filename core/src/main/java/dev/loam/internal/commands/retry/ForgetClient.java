package dev.loam.internal.commands.retry;

import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.value.codec.Encoder;

/**
 * Drops what is remembered of a client that awaits nothing, and will not use its number again.
 *
 * @param fence a sequence number above all of the client's, if a copy of some write may still be on
 *     its way and must be turned away; else {@link #NO_FENCE}, which leaves no trace
 */
public record ForgetClient(long client, long fence) implements WriteCommand<Void>, Returns.Nothing {
  public static final long NO_FENCE = 0;

  @Override
  public Void run(Context context) {
    if (context.access().readOnly()) {
      return null;
    }
    ClientReceipts ledger = new ClientReceipts(context, client);
    if (fence <= NO_FENCE) {
      ledger.delete();
    } else {
      ledger.closeBefore(fence);
    }
    return null;
  }

  @Override
  public void encode(Encoder out) {
    CommandCode.FORGET_CLIENT.writeTo(out).fixed(client, 8).number(fence);
  }
}
