package dev.loam.internal.machine;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.Packed;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** A command whose result is bytes, which can be streamed if it only reads. */
public interface StreamingCommand extends Returns.OfValue {
  /** Carries the command out and writes its result. */
  @Override
  void print(Context context, OutputStream out) throws IOException;

  /** Returns a decoded command if it streams or wraps one that does, and else refuses it. */
  @SuppressWarnings("unchecked") // A wrapper's result has the type of the wrapped command's.
  static Command<Value> require(Command<?> command) {
    if (command instanceof WrappingCommand<?> wrapper) {
      require(wrapper.command());
    } else if (!(command instanceof StreamingCommand)) {
      throw printsNothing();
    }
    return (Command<Value>) command;
  }

  /** Returns the refusal to stream a command of another kind. */
  static LoamException printsNothing() {
    return LoamException.invalid("the command prints nothing");
  }

  /** Returns what {@link #print} writes, as a value of bytes. */
  @Override
  default Value run(Context context) {
    ByteArrayOutputStream printed = new ByteArrayOutputStream(0);
    try {
      print(context, new HeldOutput(context, printed));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Packed.scalar(Value.Type.BYTES, printed.toByteArray());
  }
}
