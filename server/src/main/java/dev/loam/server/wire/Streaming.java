package dev.loam.server.wire;

import dev.loam.Value;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.remote.Wire;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.server.access.Caller;
import dev.loam.server.net.ChannelStream;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Answers in chunks. Long output is written by a worker, with backpressure from the client. */
final class Streaming implements Plan {
  private static final int CHUNK_BYTES = 64 << 10;

  private interface Source {
    void writeTo(ChannelStream out) throws IOException;
  }

  private final Plan work;

  private Streaming(Plan work) {
    this.work = work;
  }

  static Streaming report(Command<Value> report, Caller caller) {
    return new Streaming(
        call -> {
          Command<Value> guarded = caller.guard(report, call);
          Supplier<Context> ownCopy = call.ownCopyFor(report);
          if (ownCopy != null) {
            call.onWorker(() -> stream(call, out -> guarded.print(out.count(ownCopy.get()), out)));
          } else {
            call.submit(guarded, () -> stream(call, out -> out.print(call.backend(), guarded)));
          }
        });
  }

  static Streaming backup() {
    return new Streaming(call -> call.onWorker(() -> stream(call, call.backend()::backup)));
  }

  @Override
  public void start(WireCall call) {
    work.start(call);
  }

  @Override
  public boolean finish(WireCall call, @Nullable Value rest) {
    sendChunks(call, rest);
    return Plan.super.finish(call, null);
  }

  /** Sends the bytes that a short command printed, or that a stream has left over. */
  static void sendChunks(WireCall call, @Nullable Value rest) {
    byte[] bytes = rest == null ? new byte[0] : Packed.bytes(rest);
    for (int at = 0; at < bytes.length; at += CHUNK_BYTES) {
      call.answer(chunk(call, bytes, at, Math.min(CHUNK_BYTES, bytes.length - at)));
    }
  }

  private static Encoder chunk(WireCall call, byte[] bytes, int from, int length) {
    return call.frame(Wire.Answer.CHUNK).number(length).raw(bytes, from, length);
  }

  private static Value stream(WireCall call, Source source) throws IOException {
    ChannelStream chunks =
        new ChannelStream(call.connection.channel(), call.connection.door.services) {
          @Override
          protected void frame(ByteBuf out, byte[] bytes, int length) {
            Encoder frame = Wire.seal(chunk(call, bytes, 0, length));
            out.writeBytes(frame.array(), 0, frame.size());
          }
        };
    chunks.fill(() -> source.writeTo(chunks));
    return Packed.scalar(Value.Type.BYTES, chunks.rest());
  }
}
