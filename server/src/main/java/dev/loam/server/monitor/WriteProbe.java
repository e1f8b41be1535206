package dev.loam.server.monitor;

import dev.loam.LoamException;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.SystemKeys;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.server.audit.AuditLog;
import dev.loam.server.net.Services;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out whether a write would be taken now, and changes nothing. Anybody may ask, so those who
 * ask together share one try.
 */
public final class WriteProbe {
  private static final Logger LOG = LoggerFactory.getLogger(WriteProbe.class);
  private static final long SHARED_NANOS = 50_000_000;

  /** The least that the log needs for its next segment. */
  private static final int ROOM_BYTES = 256 << 10;

  /** It takes the path of a commit, to a majority if need be, and finds nothing to delete. */
  private static final Command<Boolean> EMPTY_WRITE = new Writes.Delete(SystemKeys.of("probe"));

  private final Backend backend;
  private final Path store;
  private final Services services;
  private long triedNanos = System.nanoTime() - SHARED_NANOS;
  private @Nullable String obstacle;

  /** Makes the probe of a backend that is not audited, in its directory. */
  public WriteProbe(Backend backend, Path store, Services services) {
    this.backend = backend;
    this.store = store;
    this.services = services;
  }

  /** Returns whether writes are taken. It waits, and logs why when the answer changes. */
  public synchronized boolean succeeds() {
    if (System.nanoTime() - triedNanos >= SHARED_NANOS) {
      String found = findObstacle();
      if (found != null && obstacle == null) {
        LOG.warn("the check of writes fails: {}", found);
      } else if (found == null && obstacle != null) {
        LOG.info("the check of writes succeeds again");
      }
      obstacle = found;
      triedNanos = System.nanoTime();
    }
    return obstacle == null;
  }

  private @Nullable String findObstacle() {
    AuditLog audit = services.audit();
    if (audit != null && !audit.isWritable()) {
      return "the audit log takes no lines";
    } else if (services.budget().isOverdrawn()) {
      return "the memory budget is overdrawn";
    }
    try {
      backend.execute(EMPTY_WRITE);
      tryRoom();
      return null;
    } catch (LoamException e) {
      return String.valueOf(e.getMessage());
    } catch (IOException e) {
      return "no file can be added to " + store + ": " + Failures.reason(e);
    }
  }

  /** The count of free bytes would miss a quota, and a file system that has turned read-only. */
  private void tryRoom() throws IOException {
    Path file = store.resolve("probe-" + ProcessHandle.current().pid());
    // The file is unlinked as it is opened, and is gone before its zeros would reach the disk.
    try (OutputStream out =
        Files.newOutputStream(
            file, StandardOpenOption.CREATE, StandardOpenOption.DELETE_ON_CLOSE)) {
      out.write(new byte[ROOM_BYTES]);
    }
  }
}
