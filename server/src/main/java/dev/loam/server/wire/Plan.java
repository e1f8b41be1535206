package dev.loam.server.wire;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.remote.Wire;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.server.net.PendingRequest;
import org.jspecify.annotations.Nullable;

/** How one request is carried out and answered. Its methods are called on the event loop. */
interface Plan {
  /** Starts the work, which ends with the call's completion. */
  void start(WireCall call);

  default PendingRequest.Order order() {
    return PendingRequest.Order.ALONE;
  }

  /** Returns whether it ends with a reply that its client has waited for, and so has a latency. */
  default boolean isTimed() {
    return true;
  }

  /** Sends the answer. Returns false if further work follows, whose completion leads here again. */
  default boolean finish(WireCall call, @Nullable Value result) {
    call.answer(call.frame(Wire.Answer.RESULT).optionalValue(result));
    return true;
  }

  /** Returns the frame that reports a failure. */
  default Encoder refusal(WireCall call, LoamException failure) {
    return Wire.failure(call.id(), failure);
  }

  /** Cancels whatever the request waits for, since its connection is closing. */
  default void abandon() {}
}
