package dev.loam.internal.commands.topics;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Counter;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.SystemKeys;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import org.jspecify.annotations.Nullable;

/** The undelivered messages. Each is stored once, however many subscribers wait for it. */
final class Messages {
  private Messages() {}

  /** Keeps a message until {@code readers} outboxes have released it, and returns its id. */
  static long add(Context context, Value message, int readers) {
    long id = Counter.TOPIC_SERIAL.next(context);
    Value body = Packed.scalar(Value.Type.BYTES, new Encoder().value(message).toByteArray());
    context.edit().put(key(id).child("body"), body, null);
    context.edit().put(key(id).child("readers"), Value.of(readers), null);
    return id;
  }

  /** Returns a message, or null if nobody waits for it any more. */
  static @Nullable Value get(Context context, long id) {
    LiveNode node = context.inspect(key(id).child("body"));
    if (node == null) {
      return null;
    }
    byte[] body = node.bytes();
    return Decoder.trusted(body, 0, body.length).value();
  }

  static void release(Context context, long id) {
    Key readers = key(id).child("readers");
    long left = requireNonNull(context.inspect(readers)).value().asLong() - 1;
    if (left == 0) {
      context.edit().delete(key(id));
    } else {
      context.edit().put(readers, Value.of(left), null);
    }
  }

  private static Key key(long id) {
    return SystemKeys.of("messages", Long.toString(id));
  }
}
