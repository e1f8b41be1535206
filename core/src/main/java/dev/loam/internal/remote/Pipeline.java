package dev.loam.internal.remote;

import static java.util.Objects.requireNonNull;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.machine.Command;
import dev.loam.internal.process.Daemons;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Sends submitted commands on one channel without waiting for their answers. One thread receives
 * and owns the retries, and another sends; both end when there has been nothing to do for a moment.
 * After a lost connection, all that is unanswered is sent again in its order.
 */
final class Pipeline {
  private static final long LINGER_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final int MAX_HEAD_BYTES = 64;
  private static final int FLUSH_BYTES = 64 << 10;

  /**
   * With this many answers due, new calls are held until an answer arrives, so that more of them
   * share one {@code WriteSeries}.
   */
  private static final int BUSY_CALLS = 4;

  /** This many held calls are sent without waiting for an answer. */
  private static final int GATHERED_CALLS = 512;

  private final Servers servers;
  private final ChannelPool pool;
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition toSend = lock.newCondition();
  private final Condition toReceive = lock.newCondition();
  private final Condition progress = lock.newCondition();
  private final Deque<PipelinedCall> unsent = new ArrayDeque<>();
  private final Map<Long, PipelinedCall> sent = new LinkedHashMap<>();

  /** The writes that have been sent, in order, starting with the oldest that is unanswered. */
  private final Deque<PipelinedCall> sentWrites = new ArrayDeque<>();

  private @Nullable PipelinedCall lastWrite;
  private long senderEpoch;
  private volatile @Nullable Thread receiver;
  private long lastId;
  private boolean isClosing;

  /**
   * The last call that a server refused as unavailable. Of the unanswered calls, only that one is
   * known not to have been applied.
   */
  private long turnedAwayId;

  Pipeline(Servers servers, ChannelPool pool) {
    this.servers = servers;
    this.pool = pool;
  }

  <R> void submit(Command<R> command, Reply<? super R> reply) {
    PipelinedCall call = new PipelinedCall(command, reply);
    try {
      Wire.checkRequest(call.encoded.length + MAX_HEAD_BYTES);
    } catch (LoamException tooLarge) {
      reply.complete(null, tooLarge);
      return;
    }
    lock.lock();
    try {
      if (isClosing) {
        throw ChannelPool.closed();
      } else if (receiver == null) {
        ClientChannel channel = pool.borrow();
        receiver = Daemons.start(() -> serve(channel), "loam-remote-receiver");
      }
      unsent.addLast(call);
      lastWrite = call.writes ? call : lastWrite;
      wakeSenderIfDue();
    } finally {
      lock.unlock();
    }
  }

  /** Returns whether this thread delivers the replies, and so must never wait for one. */
  boolean isOwnThread() {
    return Thread.currentThread().equals(receiver);
  }

  /** Waits until the writes submitted so far are over, so that another may follow them. */
  void awaitWrites() {
    lock.lock();
    try {
      PipelinedCall last = lastWrite;
      while (last != null && !last.isDone() && !isOwnThread()) {
        progress.awaitUninterruptibly();
      }
    } finally {
      lock.unlock();
    }
  }

  /** Waits until everything submitted is over. */
  void close() {
    lock.lock();
    try {
      isClosing = true;
      toReceive.signal();
      while (receiver != null && !isOwnThread()) {
        progress.awaitUninterruptibly();
      }
    } finally {
      lock.unlock();
    }
  }

  private void serve(ClientChannel channel) {
    try (RetryPolicy retries = new RetryPolicy(servers)) {
      while (!stopIfIdle(channel)) {
        try {
          receiveUntilIdle(channel, retries);
        } catch (NoAnswerException lost) {
          requeue(channel, lost);
          if (!retries.allowAnother(lost)) {
            failAll(RetryPolicy.refused(lost));
            retries.succeeded();
          }
        } catch (LoamException refusal) {
          giveUp(channel, refusal);
        } catch (RuntimeException | OutOfMemoryError fault) {
          // Callers would otherwise wait for ever on a thread that is gone.
          String message = "cannot take the server's answer: " + fault;
          giveUp(channel, new LoamException(LoamException.Kind.UNAVAILABLE, message, fault));
        }
      }
    }
  }

  private void giveUp(ClientChannel channel, LoamException cause) {
    requeue(
        channel,
        new NoAnswerException(
            NoAnswerException.How.BROKEN, String.valueOf(cause.getMessage()), cause));
    failAll(cause);
  }

  private boolean stopIfIdle(ClientChannel channel) {
    lock.lock();
    try {
      if (!unsent.isEmpty()) {
        return false;
      }
      pool.giveBack(channel);
      receiver = null;
      progress.signalAll();
      return true;
    } finally {
      lock.unlock();
    }
  }

  /** Receives on one connection until it fails or there is nothing left to do. */
  private void receiveUntilIdle(ClientChannel channel, RetryPolicy retries)
      throws NoAnswerException {
    FrameConnection connection = channel.connect();
    long epoch = senderEpoch;
    Daemons.start(() -> send(channel, connection, epoch), "loam-remote-sender");
    while (awaitSent()) {
      deliver(connection.receive());
      retries.succeeded();
    }
  }

  /** Returns whether an answer is due. If not, the sender has been told to stop. */
  private boolean awaitSent() {
    lock.lock();
    try {
      long idleNanos = 0;
      while (sent.isEmpty()) {
        if (unsent.isEmpty() && (isClosing || idleNanos >= LINGER_NANOS)) {
          stopSender();
          return false;
        }
        idleNanos += LINGER_NANOS - toReceive.awaitNanos(LINGER_NANOS);
      }
      return true;
    } catch (InterruptedException e) {
      // Only a reply's callback can have done this, and it must not end the calls of others.
      return awaitSent();
    } finally {
      lock.unlock();
    }
  }

  private void stopSender() {
    senderEpoch++;
    toSend.signalAll();
  }

  private void deliver(FrameConnection.Frame frame) throws NoAnswerException {
    Value answer;
    try {
      answer = frame.result();
    } catch (LoamException refusal) {
      PipelinedCall call = finish(frame.id);
      call.fail(call.write == null ? refusal : call.write.afterRefusal(refusal));
      return;
    } catch (NoAnswerException lost) {
      if (!lost.mayHaveApplied()) {
        turnedAwayId = frame.id;
      }
      throw lost;
    }
    finish(frame.id).succeed(answer);
  }

  private PipelinedCall finish(long id) throws NoAnswerException {
    lock.lock();
    try {
      PipelinedCall call = sent.remove(id);
      if (call == null) {
        throw new NoAnswerException(
            NoAnswerException.How.BROKEN, "the server answered what was not asked", null);
      }
      markDone(call);
      while (!sentWrites.isEmpty() && sentWrites.getFirst().isDone()) {
        sentWrites.removeFirst();
      }
      wakeSenderIfDue();
      return call;
    } finally {
      lock.unlock();
    }
  }

  private void markDone(PipelinedCall call) {
    call.markDone();
    lastWrite = lastWrite != null && lastWrite.isDone() ? null : lastWrite;
    progress.signalAll();
  }

  private boolean isSendingDue() {
    return !unsent.isEmpty() && (sent.size() < BUSY_CALLS || unsent.size() >= GATHERED_CALLS);
  }

  private void wakeSenderIfDue() {
    if (isSendingDue()) {
      toSend.signalAll();
    }
  }

  /** Puts the unanswered calls back in front of the unsent ones. */
  private void requeue(ClientChannel channel, NoAnswerException lost) {
    channel.abandon();
    lock.lock();
    try {
      stopSender();
      List<PipelinedCall> unanswered = new ArrayList<>(sent.values());
      for (int i = unanswered.size() - 1; i >= 0; i--) {
        PipelinedCall call = unanswered.get(i);
        if (call.write != null
            && lost.how() != NoAnswerException.How.UNSENT
            && call.id != turnedAwayId) {
          channel.markInDoubt(call.write);
        }
        unsent.addFirst(call);
      }
      sent.clear();
      sentWrites.clear();
    } finally {
      lock.unlock();
    }
  }

  private void failAll(LoamException refusal) {
    List<PipelinedCall> failed;
    lock.lock();
    try {
      failed = new ArrayList<>(unsent);
      unsent.clear();
      failed.forEach(this::markDone);
    } finally {
      lock.unlock();
    }
    Exception cause = refusal.getCause() instanceof NoAnswerException lost ? lost : refusal;
    for (PipelinedCall call : failed) {
      boolean isInDoubt = call.write != null && call.write.isInDoubt();
      call.fail(isInDoubt ? RetryPolicy.inDoubt(cause) : refusal);
    }
  }

  private void send(ClientChannel channel, FrameConnection connection, long epoch) {
    try {
      Encoder frames = takeUnsent(channel, epoch);
      for (; frames != null; frames = takeUnsent(channel, epoch)) {
        connection.send(frames);
      }
    } catch (NoAnswerException lost) {
      connection.close(); // The receiver then fails too, and deals with it.
    }
  }

  /** Waits for calls and returns their frames, or null once this sender has been told to stop. */
  private @Nullable Encoder takeUnsent(ClientChannel channel, long epoch) {
    lock.lock();
    try {
      while (senderEpoch == epoch && !isSendingDue()) {
        toSend.awaitUninterruptibly();
      }
      if (senderEpoch != epoch) {
        return null;
      }
      Encoder frames = new Encoder(1024);
      while (!unsent.isEmpty() && frames.size() < FLUSH_BYTES) {
        Encoder frame = register(PipelinedCall.takeFrom(unsent), channel);
        frames.raw(frame.array(), 0, frame.size());
      }
      toReceive.signal();
      return frames;
    } finally {
      lock.unlock();
    }
  }

  /** Counts a call as sent, and returns its frame. */
  private Encoder register(PipelinedCall call, ClientChannel channel) {
    call.id = ++lastId;
    sent.put(call.id, call);
    Encoder frame = Wire.start(Wire.Request.EXECUTE, call.id);
    if (call.writes) {
      RetriedWrite write = call.write == null ? channel.nextWrite() : call.write;
      call.write = write;
      sentWrites.addLast(call);
      write.encodeHead(frame, requireNonNull(sentWrites.getFirst().write).sequence);
    }
    return Wire.seal(frame.raw(call.encoded, 0, call.encoded.length));
  }
}
