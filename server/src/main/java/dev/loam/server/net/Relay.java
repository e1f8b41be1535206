package dev.loam.server.net;

import dev.loam.Event;
import dev.loam.internal.backend.Bugs;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.machine.Context;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Sends a feed down a connection, one batch at a time. While it waits, for its reader or for room
 * in the {@link Outflow}, it holds no more than the batch that is being sent: it falls behind in
 * the store's history, and at worst is told of a gap. Its methods are for the loop unless stated.
 */
public final class Relay {
  private static final int BATCH_BYTES = 32 << 10;
  private static final int CHANGE_HEAP_BYTES = 200;

  /** A feed that is behind holds the stretch of the log that it is reading. */
  private static final int BEHIND_HEAP_BYTES = 2 << 20;

  /** What differs between the doors. */
  public interface Protocol {
    /** Adds an event to a batch, on any thread. */
    void encode(Event event, ByteBuf batch);

    /** Tells a reply, on any thread, whether the reader may still be sent events. */
    void confirm(Reply<Object> reply);

    /** Tells the reader why no more events follow, and stops the relay. */
    void fail(RuntimeException why);
  }

  private final Connection connection;
  private final Services services;
  private final Interest interest;
  private final Protocol protocol;
  private final Outflow.Share share;
  private final AtomicBoolean isPumpDue = new AtomicBoolean();

  /** Null while it waits, since a feed keeps the commits that it has read ahead. */
  private volatile @Nullable Feed feed;

  private volatile boolean isStopped;
  private long sentPosition;
  private long heavyRequestsSeen;
  private boolean isStarted;
  private boolean isBusy;
  private boolean isBehind;

  /** One batch, with the revision that it reaches. */
  private static final class Batch {
    @Nullable ByteBuf bytes;
    long position;
    boolean isLarge;

    /** The room that the event after it needs and did not get; else 0. */
    long lackedBytes;

    boolean isFull() {
      return bytes != null && bytes.readableBytes() >= BATCH_BYTES;
    }
  }

  /** Makes a relay of what follows a revision, or {@link Feed#NOW}. */
  public Relay(Connection connection, Interest interest, long afterRevision, Protocol protocol) {
    this.connection = connection;
    this.services = connection.services;
    this.interest = interest;
    this.protocol = protocol;
    this.share = services.outflow().new Share();
    this.sentPosition = afterRevision;
    this.heavyRequestsSeen = services.outflow().heavyRequests.get();
    this.isBehind = afterRevision != Feed.NOW;
  }

  /** Opens the feed, on a worker. */
  public void open() {
    sentPosition = follow().position();
  }

  /** Returns the revision up to which every event has been handed to the connection. */
  public long sentPosition() {
    notePosition();
    return sentPosition;
  }

  /** A topic's feed passes over other commits without waking its reader. */
  private void notePosition() {
    Feed open = feed;
    if (isStarted && !isBusy && open != null) {
      sentPosition = open.position();
    }
  }

  /** Starts sending, once it is open. */
  public void start() {
    isStarted = true;
    services.metrics().streams().inc();
    connection.post(this::pump);
  }

  public boolean isStopped() {
    return isStopped;
  }

  /** Lets go of everything. It may be called at any stage, and again. */
  public void stop() {
    if (isStarted && !isStopped) {
      services.metrics().streams().dec();
    }
    notePosition();
    isStopped = true;
    dropFeed();
    share.close();
  }

  private Feed follow() {
    Feed opened = services.backend().follow(interest, sentPosition);
    feed = opened;
    opened.onReady(this::pumpSoon);
    if (isStopped) {
      opened.close();
    }
    return opened;
  }

  private void dropFeed() {
    Feed open = feed;
    feed = null;
    if (open != null) {
      open.close();
    }
  }

  private void pumpSoon() {
    if (isPumpDue.compareAndSet(false, true)) {
      connection.post(this::pump);
    }
  }

  private void pump() {
    if (!isStarted || isStopped || isBusy) {
      return;
    }
    isPumpDue.set(false);
    isBusy = true;
    long heavyRequests = services.outflow().heavyRequests.get();
    if (heavyRequests != heavyRequestsSeen) {
      heavyRequestsSeen = heavyRequests;
      awaitRoom(services.outflow().budgetBytes);
    } else if (!isBehind) {
      fetch();
    } else if (share.growTo(BEHIND_HEAP_BYTES)) {
      catchUp();
    } else {
      awaitRoom(0);
    }
  }

  private void awaitRoom(long bytes) {
    Feed open = feed;
    if (isBehind && open != null) {
      sentPosition = open.position();
      dropFeed();
    }
    if (!isStopped) {
      share.await(Math.max(bytes, BEHIND_HEAP_BYTES), this::catchUp);
    }
  }

  /** Fetches on a worker, since that may have to read through the log on disk. */
  private void catchUp() {
    services
        .workers()
        .execute(
            () -> {
              services.outflow().building.acquireUninterruptibly();
              try {
                fetch();
              } finally {
                services.outflow().building.release();
              }
            });
  }

  private void fetch() {
    Batch batch = new Batch();
    Reply<Object> sendIt = (unused, failure) -> connection.post(() -> send(batch, failure));
    try {
      if (!isStopped) {
        fill(batch);
      }
      if (batch.bytes == null) {
        sendIt.complete(null, null);
      } else {
        protocol.confirm(sendIt);
      }
    } catch (RuntimeException | Error e) {
      sendIt.complete(null, Bugs.asException(e));
    }
  }

  private void fill(Batch batch) {
    Feed open = feed;
    open = open == null ? follow() : open;
    while (!batch.isFull()) {
      Event event = open.pollNow();
      if (event == null) {
        break;
      }
      long heapBytes = heapBytes(event);
      if (heapBytes > Outflow.LARGE_BYTES) {
        if (!share.growTo(heapBytes)) {
          batch.lackedBytes = heapBytes;
          batch.position = event.revision() - 1;
          dropFeed();
          return;
        }
        batch.isLarge = true;
      }
      if (batch.bytes == null) {
        batch.bytes = connection.channel().alloc().ioBuffer();
      }
      protocol.encode(event, batch.bytes);
    }
    batch.position = open.position();
  }

  private static long heapBytes(Event event) {
    long bytes = 0;
    for (Event.Change change : event.changes()) {
      bytes += CHANGE_HEAP_BYTES + Context.heapBytes(change.value().orElse(null));
    }
    return bytes;
  }

  private void send(Batch batch, @Nullable RuntimeException failure) {
    if (isStopped || failure != null) {
      if (batch.bytes != null) {
        batch.bytes.release();
      }
      if (failure != null && !isStopped) {
        protocol.fail(failure);
      }
      return;
    }
    sentPosition = batch.position;
    boolean isFull = batch.isFull();
    connection.flush();
    ChannelFuture sent =
        batch.bytes == null
            ? connection.channel().newSucceededFuture()
            : connection.channel().writeAndFlush(batch.bytes);
    isBehind = isFull || !sent.isDone();
    if (!sent.isDone()) {
      if (isFull) {
        dropFeed();
      }
      if (!batch.isLarge) {
        share.release();
      }
    }
    long lackedBytes = batch.lackedBytes;
    sent.addListener(done -> afterSending(lackedBytes));
  }

  private void afterSending(long lackedBytes) {
    if (lackedBytes > 0) {
      awaitRoom(lackedBytes);
      return;
    }
    share.release();
    isBusy = false;
    if (isBehind || isPumpDue.get()) {
      connection.post(this::pump);
    }
  }
}
