package dev.loam.internal.remote;

import static java.util.Objects.requireNonNull;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.retry.WriteOutcome;
import dev.loam.internal.machine.StreamingCommand;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends one query to the local server that has the store open, so that a new process need not
 * replay that server's recent log. The answer never depends on the server: if it is gone, silent or
 * short of memory, the query runs on the store's files. A write then keeps the sequence number that
 * it was sent with, so it is applied only once.
 */
public final class LocalServerQuery {
  private static final long TIMEOUT_MILLIS = 2_000;

  /**
   * Longer output is streamed from the files, since the replay's cost is then small in comparison.
   */
  private static final int REPLY_BYTES = 1 << 20;

  private final ClientChannel channel;
  private final Supplier<Backend> files;
  private @Nullable RetriedWrite sent;

  /**
   * Prepares for one query.
   *
   * @param files opens the store itself
   */
  public LocalServerQuery(Path socket, Supplier<Backend> files) {
    this.channel =
        new ClientChannel(
            new Servers(List.of(Remote.socketUri(socket)), null, null, TIMEOUT_MILLIS));
    this.files = files;
  }

  /** Carries the query out, and prints its result. */
  public void print(StreamingCommand query, OutputStream out) throws IOException {
    Value printed = askServer(query);
    if (printed != null) {
      out.write(Packed.bytes(printed));
      return;
    }
    RetriedWrite write = sent;
    if (write != null && write.isInDoubt()) {
      out.write(Packed.bytes(settle(write, query)));
      return;
    }
    try (Backend backend = files.get()) {
      backend.print(query, out);
    }
  }

  /** Returns null if the files must answer. */
  private @Nullable Value askServer(StreamingCommand query) {
    try {
      FrameConnection open = channel.connect();
      if (query.writes()) {
        sent = channel.nextWrite();
        return channel.tryOnce(open, Wire.Request.EXECUTE, sent, query);
      }
      return read(open, query);
    } catch (NoAnswerException lost) {
      channel.abandon();
      return null;
    } catch (LoamException refusal) {
      // These may be due to the server's small heap or its different release, so the files are
      // tried.
      if (refusal.kind() == LoamException.Kind.LIMIT
          || refusal.kind() == LoamException.Kind.INVALID) {
        return null;
      }
      throw refusal;
    } finally {
      channel.retire();
    }
  }

  /** The output is buffered until it is complete, so that the files can still take over. */
  private static @Nullable Value read(FrameConnection open, StreamingCommand query)
      throws NoAnswerException {
    Encoder request = Wire.start(Wire.Request.PRINT, 0);
    query.encode(request);
    open.send(FrameConnection.sealed(request));
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    FrameConnection.Frame frame = open.receive();
    for (; frame.type == Wire.Answer.CHUNK; frame = open.receive()) {
      printed.writeBytes(frame.body.bytes());
      if (printed.size() > REPLY_BYTES) {
        return null;
      }
    }
    frame.result();
    return Packed.scalar(Value.Type.BYTES, printed.toByteArray());
  }

  private Value settle(RetriedWrite write, StreamingCommand query) {
    Value outcome;
    try (Backend backend = files.get()) {
      outcome = backend.execute(write.numbered(query));
    } catch (LoamException failure) {
      throw write.afterRefusal(failure);
    }
    // The receipt stays until it expires, since the server may yet wake up and apply its copy.
    return requireNonNull(WriteOutcome.open(outcome));
  }
}
