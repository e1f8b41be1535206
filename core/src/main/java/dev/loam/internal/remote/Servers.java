package dev.loam.internal.remote;

import dev.loam.LoamException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The servers of one store, and which of them is in use. */
final class Servers {
  private static final long MIN_TIMEOUT_MILLIS = 2 * Wire.BEAT_MILLIS;
  private static final long MAX_TIMEOUT_MILLIS = 60 * 60 * 1000;

  private final List<ServerAddress> addresses = new ArrayList<>();
  private final int timeoutMillis;
  private final AtomicInteger current = new AtomicInteger();
  private volatile boolean wasReached;

  Servers(List<URI> uris, @Nullable String token, @Nullable Path caFile, long timeoutMillis) {
    if (uris.isEmpty()) {
      throw LoamException.invalid("no server is named; give a URL such as http://127.0.0.1:7373");
    } else if (timeoutMillis < MIN_TIMEOUT_MILLIS || timeoutMillis > MAX_TIMEOUT_MILLIS) {
      throw LoamException.invalid("the patience must be between 1s and 1h");
    }
    for (URI uri : uris) {
      addresses.add(new ServerAddress(uri, token, caFile));
    }
    this.timeoutMillis = (int) timeoutMillis;
  }

  int count() {
    return addresses.size();
  }

  int timeoutMillis() {
    return timeoutMillis;
  }

  /** Returns the read timeout, which is shorter if there are other servers to fail over to. */
  int readTimeoutMillis() {
    return Math.max(2 * Wire.BEAT_MILLIS, timeoutMillis / (addresses.size() > 1 ? 4 : 2));
  }

  /**
   * Returns whether any server has ever answered. Until then a failure is not worth waiting out.
   */
  boolean wasReached() {
    return wasReached;
  }

  /** Connects to the first server that answers, starting with the one in use. */
  FrameConnection connect() throws NoAnswerException {
    int first = current.get();
    StringBuilder reasons = new StringBuilder();
    NoAnswerException last = null;
    for (int i = 0; i < addresses.size(); i++) {
      int index = (first + i) % addresses.size();
      try {
        FrameConnection connection = addresses.get(index).connect(readTimeoutMillis());
        current.compareAndSet(first, index);
        wasReached = true;
        return connection;
      } catch (NoAnswerException e) {
        reasons.append(i == 0 ? "" : ", ").append(e.getMessage());
        last = e;
      }
    }
    throw new NoAnswerException(NoAnswerException.How.UNSENT, "cannot reach " + reasons, last);
  }

  boolean isCurrent(FrameConnection connection) {
    return addresses.get(current.get()) == connection.address();
  }

  /** Closes a connection that has failed, and moves on to the next server. */
  void abandon(FrameConnection connection) {
    connection.close();
    int index = addresses.indexOf(connection.address());
    current.compareAndSet(index, (index + 1) % addresses.size());
  }
}
