package dev.loam.internal.storage.disk;

import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.Path;
import java.nio.file.WatchService;

/**
 * Reports the next write to any file of a directory, through the kernel's file notifications. Each
 * request is answered once and then cancelled, so that a stream of writes costs their writer
 * nothing.
 */
final class WriteNotifier implements Runnable, Closeable {
  private final Path directory;
  private final WatchService service;
  private volatile Runnable listener = () -> {};

  private WriteNotifier(Path directory) throws IOException {
    this.directory = directory;
    this.service = directory.getFileSystem().newWatchService();
  }

  static WriteNotifier start(Path directory) throws IOException {
    WriteNotifier notifier = new WriteNotifier(directory);
    Thread thread = new Thread(notifier, "loam-notifier");
    thread.setDaemon(true);
    thread.start();
    return notifier;
  }

  void notifyOnce(Runnable next) throws IOException {
    listener = next;
    directory.register(service, ENTRY_MODIFY, ENTRY_DELETE);
  }

  @Override
  public void run() {
    try {
      while (true) {
        service.take().cancel();
        listener.run();
      }
    } catch (ClosedWatchServiceException | InterruptedException closed) {
      // The store has been closed, so nobody is left to tell.
    }
  }

  @Override
  public void close() throws IOException {
    service.close();
  }
}
