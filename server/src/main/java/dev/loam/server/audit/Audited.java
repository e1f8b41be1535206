package dev.loam.server.audit;

import dev.loam.LoamException;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.WrappingCommand;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.io.OutputStream;

/**
 * A command that knows its client. The mark is not encoded, so a write that is to be committed may
 * run elsewhere, and {@link AuditedBackend} logs it. Reads and a transaction's trial runs always
 * run here, and log their own refusal.
 */
record Audited<R>(AuditTrail trail, Command<R> command) implements WrappingCommand<R> {
  @Override
  public R run(Context context) {
    try {
      return command.run(context);
    } catch (LoamException e) {
      throw noted(e);
    }
  }

  @Override
  public void print(Context context, OutputStream out) throws IOException {
    try {
      command.print(context, out);
    } catch (LoamException e) {
      throw noted(e);
    }
  }

  private LoamException noted(LoamException failure) {
    if (failure.kind() == LoamException.Kind.DENIED) {
      trail.record(command, null, failure);
    }
    return failure;
  }

  @Override
  public void encode(Encoder out) {
    command.encode(out);
  }
}
