package dev.loam;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.value.codec.Encoder;

/** Lets a test see a command's result in the form that the wire and receipts give it. */
public final class EncodedResults {
  private EncodedResults() {}

  /**
   * Returns a command that acts and is encoded like the given one, and gives its result encoded.
   */
  public static <R> Command<Value> encoded(Command<R> command) {
    return new Command<>() {
      @Override
      public Value run(Context context) {
        Value encoded = command.encodeResult(command.run(context));
        assertThat(command.encodeResult(command.decodeResult(encoded))).isEqualTo(encoded);
        return encoded;
      }

      @Override
      public void encode(Encoder out) {
        command.encode(out);
      }

      @Override
      public Value encodeResult(Value result) {
        return result;
      }

      @Override
      public Value decodeResult(Value encoded) {
        return encoded;
      }

      @Override
      public boolean writes() {
        return command.writes();
      }

      @Override
      public boolean isSingleEdit() {
        return command.isSingleEdit();
      }
    };
  }
}
