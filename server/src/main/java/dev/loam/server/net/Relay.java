package dev.loam.server.net;

import dev.loam.Event;
import dev.loam.internal.backend.Bugs;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.machine.Context;
import dev.loam.internal.memory.MemoryBudget;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends a feed down a connection, one batch at a time. Under backpressure from its reader or the
 * {@link MemoryBudget}, it holds only the batch that is being sent. It then falls behind in the
 * store's history, and at worst reports a gap. Call its methods on the event loop unless they say
 * otherwise.
 */
public final class Relay {
  private static final int BATCH_BYTES = 32 << 10;
  private static final int CHANGE_HEAP_BYTES = 200;

  /** An event is held as values, and once more as it is sent. */
  private static final int COPIES = 2;

  /** A feed that is behind holds the stretch of the log that it is reading. */
  private static final int BEHIND_HEAP_BYTES = 2 << 20;

  /** What all relays share to bound the frames that they read, whose size is unknown before. */
  static final class CatchUpLimit {
    /** Counts the requests that exceeded the budget. A relay reads their commits alone. */
    final AtomicLong oversizedRequests = new AtomicLong();

    private final Semaphore logReaders = new Semaphore(2, true);
  }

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
  private volatile Interest interest;
  private final Protocol protocol;
  private final MemoryBudget.Reservation reservation;
  private final AtomicBoolean isPumpDue = new AtomicBoolean();
  private final SendPacing pacing = SendPacing.onThisLoop();

  /** Null while the relay waits, because a feed keeps the commits that it has read ahead. */
  private volatile @Nullable Feed feed;

  private volatile boolean isStopped;
  private long sentPosition;
  private long oversizedRequestsSeen;
  private boolean isStarted;
  private boolean isBusy;
  private boolean isBehind;

  /** One batch, with the revision that it reaches. */
  private static final class Batch {
    @Nullable ByteBuf bytes;
    long position;
    boolean isLarge;

    /**
     * Whether the feed has decoded more than a relay may keep between two batches. The batch then
     * takes all of that, and nothing after it.
     */
    boolean hasHeavyCommits;

    /** The memory that the next event needs and could not reserve, or else 0. */
    long missingBytes;

    boolean isFull() {
      return hasHeavyCommits || (bytes != null && bytes.readableBytes() >= BATCH_BYTES);
    }
  }

  /** Makes a relay of what follows a revision, or {@link Feed#NOW}. */
  public Relay(Connection connection, Interest interest, long afterRevision, Protocol protocol) {
    this.connection = connection;
    this.services = connection.services;
    this.interest = interest;
    this.protocol = protocol;
    this.reservation = services.budget().newReservation(connection.channel());
    this.sentPosition = afterRevision;
    this.oversizedRequestsSeen = services.catchUps().oversizedRequests.get();
    this.isBehind = afterRevision != Feed.NOW;
  }

  /** Makes it start after another revision. Call it before it is opened. */
  public void startAfter(long revision) {
    sentPosition = revision;
    isBehind = true;
  }

  /** Opens a feed whose events its reader is never shown, on a worker. */
  public void open() {
    open(() -> 0);
  }

  /**
   * Opens the feed, on a worker.
   *
   * @param firstVisible gives the oldest revision after which the reader may be shown commits
   */
  public void open(LongSupplier firstVisible) {
    if (sentPosition != Feed.NOW) {
      interest = interest.after(firstVisible.getAsLong());
    }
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

  /** Releases the feed and the reservation. It may be called at any stage, and again. */
  public void stop() {
    if (isStarted && !isStopped) {
      services.metrics().streams().dec();
    }
    notePosition();
    isStopped = true;
    dropFeed();
    reservation.close();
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
      connection.post(this::pumpInTurn);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task only posts another.
  private void pumpInTurn() {
    long nanos = isBusy ? 0 : pacing.nanosToWait(System.nanoTime());
    if (nanos == 0) {
      pump();
    } else {
      connection
          .channel()
          .eventLoop()
          .schedule(() -> connection.post(this::pump), nanos, TimeUnit.NANOSECONDS);
    }
  }

  private void pump() {
    if (!isStarted || isStopped || isBusy) {
      return;
    }
    isPumpDue.set(false);
    isBusy = true;
    long oversizedRequests = services.catchUps().oversizedRequests.get();
    if (oversizedRequests != oversizedRequestsSeen) {
      oversizedRequestsSeen = oversizedRequests;
      awaitMemory(services.budget().capacityBytes());
    } else if (!isBehind) {
      fetch();
    } else if (reservation.tryGrow(BEHIND_HEAP_BYTES)) {
      catchUp();
    } else {
      awaitMemory(0);
    }
  }

  private void awaitMemory(long bytes) {
    Feed open = feed;
    if (isBehind && open != null) {
      sentPosition = open.position();
      dropFeed();
    }
    if (!isStopped) {
      reservation.await(Math.max(bytes, BEHIND_HEAP_BYTES), this::catchUp);
    }
  }

  /** Fetches on a worker, since that may have to read through the log on disk. */
  private void catchUp() {
    services
        .workers()
        .execute(
            () -> {
              services.catchUps().logReaders.acquireUninterruptibly();
              try {
                fetch();
              } finally {
                services.catchUps().logReaders.release();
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
    LongPredicate mayDecode = heapBytes -> reserveDecoding(batch, heapBytes);
    while (batch.hasHeavyCommits || !batch.isFull()) {
      Event event = open.pollNow(mayDecode);
      if (event == null) {
        break;
      }
      long heapBytes = heapBytes(event);
      if (heapBytes > MemoryBudget.LARGE_BYTES) {
        if (!reservation.tryGrow(heapBytes)) {
          batch.missingBytes = heapBytes;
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
    if (batch.missingBytes > 0 || batch.hasHeavyCommits) {
      dropFeed();
    }
  }

  /** Returns whether the batch may go on with commits that take this much heap. */
  private boolean reserveDecoding(Batch batch, long heapBytes) {
    if (batch.hasHeavyCommits || heapBytes <= BEHIND_HEAP_BYTES) {
      return !batch.hasHeavyCommits;
    } else if (!reservation.tryGrow(COPIES * heapBytes)) {
      batch.missingBytes = COPIES * heapBytes;
      return false;
    }
    batch.hasHeavyCommits = true;
    batch.isLarge = true;
    return true;
  }

  private static long heapBytes(Event event) {
    long bytes = 0;
    for (Event.Change change : event.changes()) {
      bytes += CHANGE_HEAP_BYTES + Context.heapBytes(change.value().orElse(null));
    }
    return COPIES * bytes;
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
        batch.bytes == null ? connection.channel().newSucceededFuture() : write(batch.bytes);
    isBehind = isFull || !sent.isDone();
    if (!sent.isDone()) {
      if (isFull) {
        dropFeed();
      }
      if (!batch.isLarge) {
        reservation.release();
      }
    }
    long missingBytes = batch.missingBytes;
    sent.addListener(done -> afterSending(missingBytes));
  }

  private ChannelFuture write(ByteBuf bytes) {
    long startNanos = System.nanoTime();
    ChannelFuture sent = connection.channel().writeAndFlush(bytes);
    pacing.noteSend(startNanos, System.nanoTime());
    return sent;
  }

  private void afterSending(long missingBytes) {
    if (missingBytes > 0) {
      awaitMemory(missingBytes);
      return;
    }
    reservation.release();
    isBusy = false;
    if (isBehind) {
      connection.post(this::pump);
    } else if (isPumpDue.get()) {
      connection.post(this::pumpInTurn);
    }
  }
}
