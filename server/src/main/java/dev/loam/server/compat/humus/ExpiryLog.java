package dev.loam.server.compat.humus;

import dev.loam.Event;
import dev.loam.LoamException;
import dev.loam.Watch;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.process.Daemons;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs each entity that expires or is evicted, at the debug level. At any other level it does
 * nothing.
 */
public final class ExpiryLog implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ExpiryLog.class);

  private static final long RETRY_NANOS = 1_000_000_000;

  private final Backend backend;
  private volatile @Nullable Watch watch;
  private volatile boolean isClosed;

  private ExpiryLog(Backend backend) {
    this.backend = backend;
  }

  /** Starts logging, until it is closed. */
  public static ExpiryLog start(Backend backend) {
    ExpiryLog log = new ExpiryLog(backend);
    if (LOG.isDebugEnabled()) {
      log.open();
      Daemons.start(log::run, "loam-humus-log");
    }
    return log;
  }

  /** A cluster's node may start without a majority, so this is tried until it works. */
  private void open() {
    try {
      watch = backend.follow(Interest.subtree(HumusRoutes.ROOT), Feed.NOW);
    } catch (LoamException e) {
      LOG.debug("expiries are not logged yet: {}", e.getMessage());
    }
  }

  private void run() {
    while (watch == null && !isClosed) {
      LockSupport.parkNanos(RETRY_NANOS);
      open();
    }
    if (watch != null) {
      follow(watch);
    }
  }

  private static void follow(Watch watch) {
    try {
      for (Optional<Event> event = watch.next(); event.isPresent(); event = watch.next()) {
        for (Event.Change change : event.get().changes()) {
          if (change.op() == Event.Op.EXPIRE) {
            LOG.debug("expired entity {}", change.key());
          } else if (change.op() == Event.Op.EVICT) {
            LOG.debug("evicted entity {}", change.key());
          }
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (LoamException e) {
      LOG.warn("expiries are no longer logged: {}", e.getMessage());
    }
  }

  @Override
  public void close() {
    isClosed = true;
    if (watch != null) {
      watch.close();
    }
  }
}
