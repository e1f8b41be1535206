package dev.loam.server.net;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Bugs;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.ReadPostponedException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One request's place in the order of its {@link Connection}. It is prepared, started, completed
 * and sent. Only {@link #complete} may be called off the event loop.
 */
public abstract class PendingRequest implements Reply<Object>, Runnable {
  /** A request up to this size is parsed on the event loop, and is not counted by the intake. */
  public static final int SMALL_BYTES = 64 << 10;

  /** So few bytes cannot hold enough values to be worth a look. */
  private static final int TINY_BYTES = 256;

  private static final Logger LOG = LoggerFactory.getLogger(PendingRequest.class);
  private static final byte[] NOTHING = {};

  /** Which requests of a connection may be under way together. */
  public enum Order {
    READ,
    /** The backend applies writes in order, so they can share a sync. */
    WRITE,
    ALONE;

    public static Order of(Command<?> command) {
      return command.writes() ? WRITE : READ;
    }
  }

  private final Connection connection;
  private byte[] content = NOTHING;
  private int weighedBytes;
  private long replyBytes;
  private Outflow.@Nullable Share share;
  private @Nullable Runnable endOfExclusion;
  private boolean isReleased;
  private @Nullable Object result;
  private @Nullable RuntimeException failure;
  int contentBytes;
  long weightBytes;
  long countedBytes;
  long grantedBytes;
  long queuedBytes;
  boolean isReady;

  protected PendingRequest(Connection connection) {
    this.connection = connection;
  }

  /** Returns what kind of request this is, or null to be asked again after the next event. */
  protected abstract @Nullable Order prepare();

  /** Starts the work, which ends in a call of {@link #complete}. */
  protected abstract void start();

  /**
   * Sends the reply, now that all earlier ones are sent. Returns false if it has started further
   * work, whose completion leads here again.
   */
  protected abstract boolean send(@Nullable Object result, @Nullable RuntimeException failure);

  /** Lets go of what the request waits for, since its connection is closing. */
  protected void abandon() {}

  /** Returns roughly what the request takes of the heap beside its content. */
  protected int overheadBytes() {
    return 128;
  }

  /** Adds bytes to the request's content. Memory follows what arrives, not what is announced. */
  public final void append(ByteBuf bytes, int length, int expectedBytes) {
    int needed = contentBytes + length;
    if (needed > content.length) {
      content =
          Arrays.copyOf(content, Math.max(needed, Math.min(expectedBytes, 2 * content.length)));
    }
    bytes.readBytes(content, contentBytes, length);
    contentBytes = needed;
    if (needed <= TINY_BYTES) {
      weightBytes = needed;
      return;
    }
    weightBytes =
        (weighedBytes == 0 ? 0 : weightBytes) + Intake.weigh(content, weighedBytes, needed);
    weighedBytes = needed;
    if (needed > SMALL_BYTES) {
      connection.count(this);
    }
  }

  /** Returns the number of bytes of content so far. */
  public final int contentBytes() {
    return contentBytes;
  }

  /** Returns the content, and forgets it. */
  protected final byte[] takeContent() {
    byte[] whole = content.length == contentBytes ? content : Arrays.copyOf(content, contentBytes);
    content = NOTHING;
    return whole;
  }

  /** Frees what has arrived of a request that is dropped, since its connection may linger. */
  final void forgetContent() {
    content = NOTHING;
  }

  /**
   * Hands a command to the backend. A read that turns out long fails with {@link
   * ReadPostponedException}.
   */
  protected final <R> void submit(Command<R> command) {
    try {
      Command<R> brief = command.writes() ? command : new Composites.Brief<>(command);
      if (contentBytes > SMALL_BYTES) {
        connection.services.backend().submit(brief, this);
      } else {
        connection.services.backend().submit(brief, this, connection.mailbox());
      }
    } catch (RuntimeException | Error e) {
      complete(null, Bugs.asException(e));
    }
  }

  /** Runs work on a worker, and completes with its outcome. */
  protected final void completeOnWorker(Work work) {
    onWorker(work, this);
  }

  /**
   * Runs a read whose result is built whole and may be large, once the {@link Outflow} has room. It
   * waits, so it is for a worker.
   */
  public final <R> R buildReply(Supplier<R> read, Function<R, @Nullable Value> asValue) {
    Outflow outflow = connection.services.outflow();
    int permits = isHeavy() ? 0 : 1;
    outflow.building.acquireUninterruptibly(permits);
    try {
      R reply = read.get();
      holdReply(Context.heapBytes(asValue.apply(reply)));
      return reply;
    } finally {
      outflow.building.release(permits);
    }
  }

  /** Counts a further part of the reply until it is sent, and refuses one that does not fit. */
  public final synchronized void holdReply(long heapBytes) {
    long wanted = replyBytes + heapBytes;
    if (wanted > Outflow.LARGE_BYTES && !isReleased && !isHeavy()) {
      share = share == null ? connection.services.outflow().new Share() : share;
      if (!share.growTo(wanted)) {
        throw Outflow.full();
      }
    }
    replyBytes = wanted;
  }

  /** Stops counting the reply as soon as it has left, or never will. */
  final synchronized void releaseReply() {
    isReleased = true;
    if (endOfExclusion != null) {
      endOfExclusion.run();
      endOfExclusion = null;
    }
    Outflow.Share held = share;
    share = null;
    if (held != null) {
      connection.flush();
      connection.channel().writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(sent -> held.release());
    }
  }

  /** Runs work on a worker, then tells a reply on the loop, and then asks for {@link #prepare}. */
  protected final void prepareOnWorker(Work work, Reply<Object> onLoop) {
    Work whenThereIsRoom =
        () -> {
          if (isHeavy()) {
            keep(connection.services.outflow().exclude(connection.services.timeout()));
          }
          return work.run();
        };
    onWorker(
        whenThereIsRoom, (value, error) -> connection.post(() -> onLoop.complete(value, error)));
  }

  /** Returns whether it will have the {@link Outflow} to itself, from its parsing to its reply. */
  final boolean isHeavy() {
    return weightBytes > connection.services.outflow().heavyBytes;
  }

  private synchronized void keep(Runnable end) {
    if (isReleased) {
      end.run();
      throw new LoamException(LoamException.Kind.UNAVAILABLE, "the connection has closed");
    }
    endOfExclusion = end;
  }

  private void onWorker(Work work, Reply<Object> reply) {
    connection
        .services
        .workers()
        .execute(
            () -> {
              try {
                reply.complete(work.run(), null);
              } catch (IOException e) {
                reply.complete(null, new UncheckedIOException(e));
              } catch (RuntimeException | Error e) {
                reply.complete(null, Bugs.asException(e));
              }
            });
  }

  /** Work that may wait. */
  protected interface Work {
    @Nullable Object run() throws IOException;
  }

  /** Returns a failure as its caller may see it. A fault in the server is logged, and not shown. */
  public static LoamException explain(RuntimeException failure) {
    if (failure instanceof LoamException known) {
      return known;
    }
    LOG.error("a request failed", failure);
    return new LoamException(
        LoamException.Kind.INTERNAL,
        "the server has met a bug, which its log shows; if this was a write, read the key before you repeat it",
        failure);
  }

  @Override
  public final void complete(@Nullable Object result, @Nullable RuntimeException failure) {
    this.result = result;
    this.failure = failure;
    if (connection.isAdvancingOnThisThread()) {
      isReady = true;
    } else {
      connection.mailbox().post(this);
    }
  }

  /** Takes the completion in, on the event loop. */
  @Override
  public final void run() {
    isReady = true;
    connection.wake();
  }

  final boolean sendOutcome() {
    isReady = false;
    return send(result, failure);
  }
}
