package dev.loam.server.net;

import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.value.codec.Encoder;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Lets a worker write to a channel at the pace of its reader. At most two chunks are held: one that
 * is being sent, and one that is being filled.
 */
public class ChannelStream extends OutputStream {
  private static final int CHUNK_BYTES = 64 << 10;

  private final Channel channel;
  private final Services services;
  private final Outflow.Share share;
  private final Encoder chunk = new Encoder();
  private @Nullable ChannelFuture previous;

  public ChannelStream(Channel channel, Services services) {
    this.channel = channel;
    this.services = services;
    this.share = services.outflow().new Share();
  }

  /** Runs all that writes to this stream, as soon as the {@link Outflow} has room for it. */
  public final void fill(Source source) throws IOException {
    Outflow outflow = services.outflow();
    outflow.streaming.acquireUninterruptibly();
    try {
      outflow.admitStream();
      source.write();
    } finally {
      outflow.streaming.release();
      share.close();
    }
  }

  /** Prints a report that only reads. It is for a {@link Source}. */
  public final void print(Backend backend, Command<Value> report) throws IOException {
    LocalRead counted = (context, out) -> report.print(count(context), out);
    backend.print(counted, this);
  }

  /** Returns the snapshot, whose large scalars now count as this stream's while they are sent. */
  public final Context count(Context snapshot) {
    snapshot.onLargeScalar(this::hold);
    return snapshot;
  }

  /** Writes a reply. */
  public interface Source {
    void write() throws IOException;
  }

  /** Returns whether any bytes have left, so that a failure can no longer be told in a reply. */
  public final boolean hasSent() {
    return previous != null;
  }

  /** Returns the bytes that have not been sent. */
  public final byte[] rest() {
    return chunk.toByteArray();
  }

  /** Adds a chunk to a buffer, with whatever the protocol puts around it. */
  protected void frame(ByteBuf out, byte[] bytes, int length) {
    out.writeBytes(bytes, 0, length);
  }

  @Override
  public final void write(int b) throws IOException {
    makeRoom();
    chunk.u8(b);
  }

  @Override
  public final void write(byte[] bytes, int from, int length) throws IOException {
    if (length > Outflow.LARGE_BYTES) {
      hold(length);
    }
    for (int done = 0; done < length; ) {
      makeRoom();
      int part = Math.min(length - done, CHUNK_BYTES - chunk.size());
      chunk.raw(bytes, from + done, part);
      done += part;
    }
  }

  /** Counts a large scalar. A reply that has begun waits for room, since it cannot be refused. */
  private void hold(long bytes) {
    if (share.growTo(bytes)) {
      return;
    } else if (!hasSent()) {
      throw Outflow.full();
    }
    Promise<Boolean> granted = channel.eventLoop().newPromise();
    share.await(bytes, () -> granted.trySuccess(true));
    if (!await(granted)) {
      throw Outflow.full();
    }
  }

  /** Lets other streams be filled meanwhile. */
  private boolean await(Future<?> event) {
    Outflow outflow = services.outflow();
    outflow.waitingStreams.incrementAndGet();
    outflow.streaming.release();
    try {
      return event.awaitUninterruptibly(services.timeout().toMillis());
    } finally {
      outflow.waitingStreams.decrementAndGet();
      outflow.streaming.acquireUninterruptibly();
    }
  }

  private void makeRoom() throws IOException {
    if (chunk.size() < CHUNK_BYTES) {
      return;
    }
    if (previous != null) {
      if (!previous.isDone() && !await(previous)) {
        services.metrics().timeouts().inc();
        Network.hangUp(channel);
        throw new IOException("the peer has stopped reading");
      } else if (!previous.isSuccess()) {
        throw new IOException("the peer has gone", previous.cause());
      }
    }
    ByteBuf out = channel.alloc().ioBuffer(CHUNK_BYTES + 512);
    frame(out, chunk.array(), chunk.size());
    chunk.truncate(0);
    previous = channel.writeAndFlush(out);
  }
}
