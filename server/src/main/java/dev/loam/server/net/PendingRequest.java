package dev.loam.server.net;

import dev.loam.LoamException;
import dev.loam.internal.backend.Bugs;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.MemoryMeter;
import dev.loam.internal.machine.ReadPostponedException;
import dev.loam.internal.memory.Heap;
import dev.loam.internal.memory.MemoryBudget;
import dev.loam.internal.value.Limits;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One request in the pipeline of its {@link Connection}. It is prepared, started, completed and
 * sent. Only {@link #complete} and the methods that count memory may be called off the event loop.
 *
 * <p>A small request is counted in its connection's {@link RequestBacklog}. A large one reserves
 * its cost in the {@link MemoryBudget} as it arrives, and waits if there is no room. What its
 * command loads beyond that cost is reserved as the command runs, and is refused if there is no
 * room.
 */
public abstract class PendingRequest implements Reply<Object>, MemoryMeter, Runnable {
  /** A request up to this size is parsed on the event loop, and never waits for memory. */
  public static final int SMALL_BYTES = 64 << 10;

  /** A request's bytes are copied about this often between the socket and the memtable. */
  static final int COPIES = 8;

  /** A request up to this size cannot hold enough values to be worth scanning for them. */
  private static final int TINY_BYTES = 256;

  /** A command may take this much beyond its request's cost without a reservation. */
  private static final int UNRESERVED_BYTES = 4 << 10;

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
  private int expectedBytes;
  private int scannedBytes;
  private long commandBytes;
  private MemoryBudget.@Nullable Reservation reservation;

  /** Whether the backend or a worker has the request, so that its memory is still in use. */
  private boolean isWorking;

  private boolean hasWaited;
  private boolean hasReplied;
  private boolean isReleased;
  private @Nullable Object result;
  private @Nullable RuntimeException failure;
  int contentBytes;

  /** The estimated heap for the content so far, from its parsing to its commit. */
  long costBytes;

  /** What the request adds to its {@link RequestBacklog}: to the pipeline, and to the budget. */
  long queuedBytes;

  long countedBytes;
  boolean isWaitingForMemory;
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

  /** Cancels what the request waits for, because its connection is closing. */
  protected void abandon() {}

  /** Returns roughly what the request takes of the heap beside its content. */
  protected int overheadBytes() {
    return 128;
  }

  /** Adds bytes to the request's content. Memory follows what arrives, not what is announced. */
  public final void append(ByteBuf bytes, int length, int expectedBytes) {
    int needed = contentBytes + length;
    if (needed > content.length) {
      // A large request's reservation covers a longer step, which leaves less garbage.
      long room =
          isLarge() && !isWaitingForMemory ? (long) COPIES * contentBytes : 2L * content.length;
      content = Arrays.copyOf(content, Math.max(needed, (int) Math.min(expectedBytes, room)));
    }
    bytes.readBytes(content, contentBytes, length);
    contentBytes = needed;
    this.expectedBytes = expectedBytes;
    costBytes += (long) COPIES * length;
    if (needed > TINY_BYTES) {
      costBytes +=
          Limits.HEAP_BYTES_PER_VALUE * Limits.estimateValues(content, scannedBytes, needed);
      scannedBytes = needed;
    }
    if (isLarge()) {
      reserveCost();
    }
  }

  final boolean isLarge() {
    return contentBytes > SMALL_BYTES;
  }

  /**
   * Returns the cost of the unparsed content, which is copied as it grows, unless a reservation
   * covers it.
   */
  final long unreservedBytes() {
    return isLarge() && !isWaitingForMemory ? 0 : 2L * contentBytes;
  }

  private void reserveCost() {
    if (isReleased || isWaitingForMemory) {
      return;
    }
    // If several uploads went on to fill the budget in turn, each would then wait with a large part
    // of its content, and together they would hold too much for all to be kept waiting.
    boolean givesWay =
        contentBytes < expectedBytes
            && costBytes > reservation().bytes()
            && !hasWaited
            && connection.services.budget().isContended();
    if (!givesWay && reservation().tryGrow(costBytes)) {
      return;
    }
    hasWaited = true;
    // It queues for the rest too. Otherwise half-read requests could fill the budget and all wait.
    long restBytes = (long) COPIES * Math.max(0, expectedBytes - contentBytes);
    content = Arrays.copyOf(content, contentBytes);
    setWaitingForMemory(true);
    connection.channel().config().setAutoRead(false);
    reservation().await(costBytes + restBytes, () -> connection.post(this::afterWaiting));
  }

  private void afterWaiting() {
    setWaitingForMemory(false);
    reserveCost();
  }

  private void setWaitingForMemory(boolean isWaiting) {
    if (isWaiting != isWaitingForMemory) {
      isWaitingForMemory = isWaiting;
      connection.backlog.waitingCount += isWaiting ? 1 : -1;
    }
  }

  private MemoryBudget.Reservation reservation() {
    if (reservation == null) {
      reservation = connection.services.budget().newReservation(connection.channel());
    }
    return reservation;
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
    isWorking = true;
    try {
      boolean writes = command.writes();
      Command<R> brief = writes ? command : new Composites.Brief<>(command);
      if (writes && connection.services.budget().isOverdrawn()) {
        complete(null, MemoryBudget.exhausted());
      } else if (isLarge()) {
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

  @Override
  public final void require(long bytes) {
    commandBytes = Math.max(commandBytes, bytes);
    // It grows by an eighth more, so that a reply of many small values seldom takes the lock.
    if (bytes > costBytes + UNRESERVED_BYTES
        && bytes > reservation().bytes()
        && !reservation().tryGrow(bytes + bytes / 8)) {
      throw MemoryBudget.exhausted();
    }
  }

  @Override
  public final boolean admitsCopy(long bytes) {
    if (bytes > Heap.MAX_BYTES / 2) {
      throw Limits.exceeded("the copy", "half of the server's heap; make it in parts");
    }
    require(bytes);
    return true;
  }

  @Override
  public final void admitPuts(long bytes) {
    if (bytes > Heap.MAX_BYTES / 2) {
      throw Limits.exceeded("the write", "half of the server's heap; make it in parts");
    }
  }

  @Override
  public final void countMemory(long bytes) {
    if (bytes > costBytes + UNRESERVED_BYTES) {
      reservation().forceGrow(bytes);
    }
  }

  /** Returns the most memory that the request's commands have needed. */
  public final long commandBytes() {
    return commandBytes;
  }

  /** Stops counting the request, which has been answered or never will be. */
  final void release() {
    isReleased = true;
    setWaitingForMemory(false);
    if (!isWorking) {
      releaseReservation();
      connection.backlog.remove(this);
    }
  }

  /** Gives the reservation back. A large one covers its reply until that has left the process. */
  final void releaseReservation() {
    MemoryBudget.Reservation held = reservation;
    if (isWorking || held == null) {
      return;
    }
    reservation = null;
    if (hasReplied && held.bytes() > MemoryBudget.LARGE_BYTES) {
      connection.flush();
      connection.channel().writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(sent -> held.close());
    } else {
      held.close();
    }
  }

  /** Runs work on a worker, gives its outcome to a reply on the loop, and then prepares again. */
  protected final void prepareOnWorker(Work work, Reply<Object> onLoop) {
    if (costBytes > connection.services.budget().capacityBytes()) {
      connection.services.catchUps().oversizedRequests.incrementAndGet();
    }
    onWorker(
        work,
        (value, error) ->
            connection.post(
                () -> {
                  endWork();
                  onLoop.complete(value, error);
                }));
  }

  private void endWork() {
    isWorking = false;
    if (isReleased) {
      release();
    }
  }

  private void onWorker(Work work, Reply<Object> reply) {
    isWorking = true;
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

  /** Work that may block. */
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
      endWork();
    } else {
      connection.mailbox().post(this);
    }
  }

  /** Hands the completion to the pipeline, on the event loop. */
  @Override
  public final void run() {
    isReady = true;
    endWork();
    connection.wake();
  }

  final boolean sendOutcome() {
    isReady = false;
    hasReplied = true;
    return send(result, failure);
  }
}
