package dev.loam.internal.remote;

import static java.util.Objects.requireNonNull;

import dev.loam.Event;
import dev.loam.LoamException;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.process.Daemons;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A feed on a connection of its own. A thread reads a bounded number of bytes ahead of the caller,
 * and after a lost connection resumes from what it has received, for as long as the feed is open.
 */
final class RemoteFeed implements Feed {
  private static final int READ_AHEAD_BYTES = 1 << 20;

  private record Received(Event event, int sizeBytes) {}

  private final Servers servers;
  private final Interest interest;
  private final Set<Feed> openFeeds;
  private final Deque<Received> queue = new ArrayDeque<>();
  private long queuedBytes;
  private long receivedPosition;
  private long returnedPosition;
  private @Nullable FrameConnection connection;
  private @Nullable LoamException failure;
  private boolean isClosed;
  private volatile Runnable listener = () -> {};

  private RemoteFeed(Servers servers, Interest interest, long afterRevision, Set<Feed> openFeeds) {
    this.servers = servers;
    this.interest = interest;
    this.receivedPosition = afterRevision;
    this.openFeeds = openFeeds;
  }

  /** Returns a feed that the server has already started. It is in the set until it is closed. */
  static Feed open(Servers servers, Interest interest, long afterRevision, Set<Feed> openFeeds) {
    RemoteFeed feed = new RemoteFeed(servers, interest, afterRevision, openFeeds);
    try (RetryPolicy retries = new RetryPolicy(servers)) {
      while (true) {
        try {
          FrameConnection first = feed.subscribe();
          openFeeds.add(feed);
          Daemons.start(() -> feed.follow(first), "loam-remote-feed");
          return feed;
        } catch (NoAnswerException lost) {
          if (!retries.allowAnother(lost)) {
            throw RetryPolicy.refused(lost);
          }
        }
      }
    }
  }

  private FrameConnection subscribe() throws NoAnswerException {
    FrameConnection open = servers.connect();
    try {
      open.send(
          Wire.seal(
              Wire.start(Wire.Request.FOLLOW, 0)
                  .choice(interest.kind())
                  .key(interest.key())
                  .signed(resumePosition())));
      adopt(open, requireNonNull(open.receive().result()).asLong());
      return open;
    } catch (NoAnswerException lost) {
      servers.abandon(open);
      throw lost;
    } catch (LoamException refusal) {
      open.close();
      throw refusal;
    }
  }

  private synchronized long resumePosition() {
    return receivedPosition;
  }

  private synchronized void adopt(FrameConnection open, long position) {
    connection = open;
    advance(position);
    if (isClosed) {
      open.close();
    }
  }

  private void follow(FrameConnection first) {
    FrameConnection open = first;
    try (RetryPolicy retries = new RetryPolicy(servers)) {
      while (!isClosed()) {
        try {
          open = open == null ? subscribe() : open;
          receive(open.receiveAny());
          retries.succeeded();
        } catch (NoAnswerException lost) {
          if (open != null && !isClosed()) {
            servers.abandon(open);
          }
          open = null;
          retries.pause();
        }
      }
    } catch (LoamException refusal) {
      fail(refusal);
    } catch (InterruptedException | RuntimeException | OutOfMemoryError e) {
      // The caller would otherwise wait for ever on a thread that is gone.
      fail(new LoamException(LoamException.Kind.UNAVAILABLE, "the watch has failed: " + e, e));
    }
  }

  private void receive(FrameConnection.Frame frame) throws NoAnswerException, InterruptedException {
    if (frame.type == Wire.Answer.EVENT) {
      add(new Received(Wire.readEvent(frame.body), frame.sizeBytes));
      listener.run();
    } else if (frame.type == Wire.Answer.BEAT) {
      advance(frame.body.signed());
    } else {
      frame.result();
    }
  }

  private synchronized void add(Received received) throws InterruptedException {
    while (queuedBytes > READ_AHEAD_BYTES && !isClosed) {
      wait();
    }
    queue.addLast(received);
    queuedBytes += received.sizeBytes();
    advance(received.event().revision());
    notifyAll();
  }

  private synchronized void advance(long position) {
    receivedPosition = position;
    if (queue.isEmpty()) {
      returnedPosition = position;
    }
  }

  private void fail(LoamException cause) {
    synchronized (this) {
      failure = cause;
      requireNonNull(connection).close();
      notifyAll();
    }
    listener.run();
  }

  private synchronized boolean isClosed() {
    return isClosed;
  }

  @Override
  public synchronized @Nullable Event pollNow() {
    Received next = isClosed ? null : queue.pollFirst();
    if (next == null) {
      if (failure != null && !isClosed) {
        throw failure;
      }
      return null;
    }
    queuedBytes -= next.sizeBytes();
    returnedPosition = queue.isEmpty() ? receivedPosition : next.event().revision();
    notifyAll();
    return next.event();
  }

  @Override
  public synchronized Optional<Event> poll(Duration timeout) throws InterruptedException {
    long startNanos = System.nanoTime();
    long timeoutNanos = TimeUnit.NANOSECONDS.convert(timeout);
    while (true) {
      Event event = pollNow();
      long leftNanos = timeoutNanos - (System.nanoTime() - startNanos);
      if (event != null || isClosed || leftNanos <= 0) {
        return Optional.ofNullable(event);
      }
      TimeUnit.NANOSECONDS.timedWait(this, leftNanos);
    }
  }

  @Override
  public void onReady(Runnable ready) {
    listener = ready;
    ready.run();
  }

  @Override
  public synchronized long position() {
    return returnedPosition;
  }

  @Override
  public synchronized void close() {
    isClosed = true;
    requireNonNull(connection).close();
    openFeeds.remove(this);
    notifyAll();
  }
}
