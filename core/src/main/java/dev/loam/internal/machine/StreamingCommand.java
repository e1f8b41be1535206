package dev.loam.internal.machine;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.Packed;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** A command whose result is bytes, which can be streamed if it only reads. */
public interface StreamingCommand extends Command {
  /** Carries the command out and writes its result. */
  void print(Context context, OutputStream out) throws IOException;

  /** Returns the command as a report, and refuses one that does not print. */
  static StreamingCommand of(Command command) {
    if (command instanceof StreamingCommand report) {
      return report;
    }
    throw LoamException.invalid("the command prints nothing");
  }

  /** Returns what {@link #print} writes, as a value of bytes. */
  @Override
  default @Nullable Value run(Context context) {
    ByteArrayOutputStream printed = new ByteArrayOutputStream(0);
    try {
      print(context, new HeldOutput(context, printed));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Packed.scalar(Value.Type.BYTES, printed.toByteArray());
  }
}
