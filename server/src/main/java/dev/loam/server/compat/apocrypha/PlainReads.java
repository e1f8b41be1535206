package dev.loam.server.compat.apocrypha;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.storage.tree.Prefetch;
import dev.loam.internal.value.Packed;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/**
 * Answers the messages that print a sticky string, straight from one connection's input to its
 * output. That takes half of the time that they would need in the pipeline.
 */
final class PlainReads {
  /** After a try that answers nothing, so many are left out, since the client does other work. */
  private static final int PAUSE_TRIES = 8;

  private final ApocryphaConnection connection;
  private int pause;

  PlainReads(ApocryphaConnection connection) {
    this.connection = connection;
  }

  /** Takes and answers the first few messages, and returns whether there were any such. */
  boolean answer(ByteBuf in) {
    if (pause > 0) {
      pause--;
      return false;
    } else if (!connection.mayAnswerAtOnce()) {
      return false;
    }
    Key[] keys = new Key[Prefetch.KEYS];
    int count = peekKeys(in, keys);
    int answered = 0;
    for (Value scalar : connection.listener.services.backend().stickyScalars(keys, count)) {
      if (scalar == null || !isPlainString(scalar) || !connection.mayAnswerAtOnce()) {
        break;
      }
      in.skipBytes(in.readInt());
      byte[] text = Packed.bytes(scalar);
      connection.out().writeInt(text.length + 1).writeBytes(text).writeByte('\n');
      connection.timer.answered(connection.timer.start());
      answered++;
    }
    connection.listener.outcomes.ok().inc(answered);
    pause = answered == 0 ? PAUSE_TRIES : 0;
    return answered > 0;
  }

  /** Fills in the keys of the first messages, as long as they only print one, and counts them. */
  private int peekKeys(ByteBuf in, Key[] keys) {
    int start = in.readerIndex();
    int count = 0;
    while (count < keys.length && ApocryphaConnection.hasSmallMessage(in)) {
      byte[] request = new byte[in.readInt()];
      in.readBytes(request);
      Key key = printedKey(request);
      if (key == null) {
        break;
      }
      keys[count++] = key;
    }
    in.readerIndex(start);
    return count;
  }

  private @Nullable Key printedKey(byte[] request) {
    try {
      return Query.parseApocrypha(RequestLines.of(request), connection.listener.root).printedKey();
    } catch (LoamException refusal) {
      return null; // The pipeline will report it.
    }
  }

  private static boolean isPlainString(Value scalar) {
    return scalar.type() == Value.Type.STRING && !Packed.hasMarkable(scalar);
  }
}
