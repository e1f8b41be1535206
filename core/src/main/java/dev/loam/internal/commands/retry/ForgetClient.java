package dev.loam.internal.commands.retry;

import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.value.codec.Encoder;

/**
 * Drops the receipts of a client that awaits no answer, and will not use its id again.
 *
 * @param fence a sequence number above all of the client's, if a copy of some write may still be on
 *     its way and must be rejected; else {@link #NO_FENCE}, which leaves no trace
 */
public record ForgetClient(long client, long fence) implements WriteCommand<Void>, Returns.Nothing {
  public static final long NO_FENCE = 0;

  @Override
  public Void run(Context context) {
    if (context.access().readOnly()) {
      return null;
    }
    ClientReceipts receipts = new ClientReceipts(context, client);
    if (fence <= NO_FENCE) {
      receipts.delete();
    } else {
      receipts.closeBefore(fence);
    }
    return null;
  }

  @Override
  public void encode(Encoder out) {
    CommandCode.FORGET_CLIENT.writeTo(out).fixed(client, 8).number(fence);
  }
}
