package dev.loam.server.net;

import dev.loam.Value;
import dev.loam.internal.machine.ReadCommand;
import dev.loam.internal.machine.StreamingCommand;
import dev.loam.internal.value.codec.Encoder;

/** A read that a listener makes up for its own use. Reads run where they are asked, unencoded. */
public interface LocalRead extends ReadCommand<Value>, StreamingCommand {
  @Override
  default void encode(Encoder out) {
    throw new IllegalStateException("a listener's own read cannot leave its process");
  }
}
