package dev.loam.server.net;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.memory.MemoryBudget;
import dev.loam.internal.value.codec.Encoder;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.util.concurrent.Promise;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Lets a worker write to a channel with backpressure from its reader. At most two chunks are held:
 * one that is being sent, and one that is being filled. The stream fails if its snapshot is
 * revoked, see {@link PinnedSnapshots}.
 */
public class ChannelStream extends OutputStream {
  private static final int CHUNK_BYTES = 64 << 10;

  private final Channel channel;
  private final Services services;
  private final MemoryBudget.Reservation reservation;
  private final Encoder chunk = new Encoder();
  private @Nullable ChannelFuture previous;
  private volatile @Nullable Promise<Boolean> wakeUp;
  private volatile boolean isRevoked;

  public ChannelStream(Channel channel, Services services) {
    this.channel = channel;
    this.services = services;
    this.reservation = services.budget().newReservation(channel);
  }

  /** Runs all that writes to this stream, and counts its buffers and its snapshot meanwhile. */
  @SuppressWarnings("try") // The pin is only held.
  public final void fill(Source source) throws IOException {
    services.streams().enter();
    try (reservation;
        PinnedSnapshots.Pin pin = services.snapshots().pin(channel, this::revoke)) {
      // This covers the chunks, and any scalar that is too small to be counted by itself.
      require(MemoryBudget.LARGE_BYTES);
      source.write();
    } finally {
      services.streams().leave();
    }
  }

  /** Prints a report that only reads. It is for a {@link Source}. */
  public final void print(Backend backend, Command<Value> report) throws IOException {
    LocalRead counted = (context, out) -> report.print(count(context), out);
    backend.print(counted, this);
  }

  /** Returns the snapshot, whose large scalars now count as this stream's while they are sent. */
  public final Context count(Context snapshot) {
    snapshot.meter(this::require);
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
    require(2L * length);
    for (int done = 0; done < length; ) {
      makeRoom();
      int part = Math.min(length - done, CHUNK_BYTES - chunk.size());
      chunk.raw(bytes, from + done, part);
      done += part;
    }
  }

  /** Reserves memory. A reply that has begun waits for it, because it is too late to refuse. */
  private void require(long bytes) {
    if (reservation.tryGrow(bytes)) {
      return;
    } else if (!hasSent()) {
      throw MemoryBudget.exhausted();
    }
    Promise<Boolean> granted = channel.eventLoop().newPromise();
    reservation.await(bytes, () -> granted.trySuccess(true));
    if (!await(granted)) {
      throw MemoryBudget.exhausted();
    }
  }

  private void revoke() {
    isRevoked = true;
    Promise<Boolean> waiting = wakeUp;
    if (waiting != null) {
      waiting.trySuccess(true);
    }
  }

  private void checkNotRevoked() {
    if (isRevoked) {
      throw new LoamException(
          LoamException.Kind.UNAVAILABLE,
          "the reply was ended, because its snapshot kept more memory than the server's heap allows"
              + " while the store was written; try again, and read faster");
    }
  }

  /** Returns whether the event came within the timeout. Other streams are filled meanwhile. */
  private boolean await(Promise<Boolean> event) {
    wakeUp = event;
    checkNotRevoked();
    services.streams().pause();
    boolean hasCome = event.awaitUninterruptibly(services.timeout().toMillis());
    services.streams().resume();
    checkNotRevoked();
    return hasCome;
  }

  private boolean awaitSent(ChannelFuture write) {
    Promise<Boolean> sent = channel.eventLoop().newPromise();
    write.addListener(done -> sent.trySuccess(true));
    return await(sent);
  }

  private void makeRoom() throws IOException {
    if (chunk.size() < CHUNK_BYTES) {
      return;
    }
    checkNotRevoked();
    if (previous != null) {
      if (!previous.isDone() && !awaitSent(previous)) {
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
