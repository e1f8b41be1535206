package dev.loam.internal.client;

import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.backend.Session;
import dev.loam.internal.machine.Command;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/**
 * Refuses two misuses of a store: calling it after it is closed, and bypassing a transaction from
 * inside its body.
 */
final class CheckedBackend implements Backend {
  private final Backend backend;
  private final Set<Thread> inTransaction = ConcurrentHashMap.newKeySet();
  private volatile boolean isClosed;

  CheckedBackend(Backend backend) {
    this.backend = backend;
  }

  /** Notes that this thread runs a transaction's body, until it calls {@link #leaveBody}. */
  void enterBody() {
    inTransaction.add(Thread.currentThread());
  }

  void leaveBody() {
    inTransaction.remove(Thread.currentThread());
  }

  @Override
  public <R> R execute(Command<R> command) {
    admit(command);
    return backend.execute(command);
  }

  @Override
  public <R> void submit(Command<R> command, Reply<? super R> reply) {
    admit(command);
    backend.submit(command, reply);
  }

  @Override
  public <R> void submit(Command<R> command, Reply<? super R> reply, Executor loop) {
    admit(command);
    backend.submit(command, reply, loop);
  }

  @Override
  public void foresee(List<Command<?>> reads) {
    backend.foresee(reads);
  }

  @Override
  public void print(Command<Value> command, OutputStream out) throws IOException {
    admit(command);
    backend.print(command, out);
  }

  @Override
  public Session begin(Session.Mode mode) {
    checkOpen();
    if (inTransaction.contains(Thread.currentThread())) {
      throw new IllegalStateException("transactions cannot be nested; use the one that is open");
    }
    return backend.begin(mode);
  }

  @Override
  public Feed follow(Interest interest, long afterRevision) {
    checkOpen();
    return backend.follow(interest, afterRevision);
  }

  @Override
  public void compact() {
    checkOpen();
    backend.compact();
  }

  @Override
  public String check() {
    checkOpen();
    return backend.check();
  }

  @Override
  public void backup(OutputStream out) throws IOException {
    checkOpen();
    backend.backup(out);
  }

  @Override
  public void close() {
    synchronized (this) {
      if (isClosed) {
        return;
      }
      isClosed = true;
    }
    backend.close();
  }

  private void admit(Command<?> command) {
    checkOpen();
    if (command.writes() && inTransaction.contains(Thread.currentThread())) {
      throw new IllegalStateException(
          "inside a transaction's body, write through the transaction and not the store");
    }
  }

  private void checkOpen() {
    if (isClosed) {
      throw new IllegalStateException("the store is closed");
    }
  }
}
