package dev.loam.server.audit;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.Bugs;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.backend.Session;
import dev.loam.internal.machine.Command;
import dev.loam.internal.storage.layer.Memtable;
import dev.loam.internal.value.Packed;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The backend that all doors use when there is an audit log. Every write passes through it, so one
 * that no door has marked is still logged, only without its client.
 */
public final class AuditedBackend implements Backend {
  private final Backend backend;
  private final AuditLog log;
  private final AuditTrail unmarked;

  public AuditedBackend(Backend backend, AuditLog log) {
    this.backend = backend;
    this.log = log;
    this.unmarked = new AuditTrail(log, "unknown", null);
  }

  /** Returns the refusal of a write that could not be logged. */
  public static LoamException cannotLog() {
    return new LoamException(
        LoamException.Kind.UNAVAILABLE,
        "the server cannot write its audit log, and refuses writes until it can; nothing was written");
  }

  private <R> Audited<R> marked(Command<R> write) {
    return write instanceof Audited<R> audited ? audited : new Audited<>(unmarked, write);
  }

  @Override
  public <R> R execute(Command<R> command) {
    if (!command.writes()) {
      return backend.execute(command);
    } else if (!log.isWritable()) {
      throw cannotLog();
    }
    Audited<R> write = marked(command);
    R result;
    try {
      result = backend.execute(write.command());
    } catch (RuntimeException e) {
      write.trail().record(write.command(), null, e);
      throw e;
    }
    write.trail().record(write.command(), result, null);
    return result;
  }

  @Override
  public <R> void submit(Command<R> command, Reply<? super R> reply) {
    start(command, reply, backend::submit);
  }

  @Override
  public <R> void submit(Command<R> command, Reply<? super R> reply, Executor loop) {
    start(command, reply, (plain, logged) -> backend.submit(plain, logged, loop));
  }

  private <R> void start(
      Command<R> command, Reply<? super R> reply, BiConsumer<Command<R>, Reply<? super R>> submit) {
    if (!command.writes()) {
      submit.accept(command, reply);
    } else if (log.isWritable()) {
      Audited<R> write = marked(command);
      submit.accept(write.command(), new Logging<>(write, reply));
    } else {
      reply.complete(null, cannotLog());
    }
  }

  /** Logs a write as it ends, whether or not its client is still there to be answered. */
  private record Logging<R>(Audited<R> write, Reply<? super R> reply) implements Reply<R> {
    @Override
    public void complete(@Nullable R result, @Nullable RuntimeException failure) {
      try {
        write.trail().record(write.command(), result, failure);
      } catch (RuntimeException | Error e) {
        // This may be the committing thread, which others are waiting for.
        reply.complete(null, Bugs.asException(e));
        return;
      }
      reply.complete(result, failure);
    }

    @Override
    public void countMemory(long bytes) {
      reply.countMemory(bytes);
    }
  }

  @Override
  public void print(Command<Value> command, OutputStream out) throws IOException {
    if (command.writes()) {
      out.write(Packed.bytes(execute(command)));
    } else {
      backend.print(command, out);
    }
  }

  @Override
  public void prefetch(List<Command<?>> reads) {
    backend.prefetch(reads);
  }

  @Override
  public @Nullable Value[] stickyScalars(Key[] keys, int count) {
    return backend.stickyScalars(keys, count);
  }

  @Override
  public Session begin(Session.Mode mode) {
    return backend.begin(mode);
  }

  @Override
  public Feed follow(Interest interest, long afterRevision) {
    return backend.follow(interest, afterRevision);
  }

  @Override
  public void compact() {
    backend.compact();
  }

  @Override
  public void forget(Command<Boolean> forgetting) {
    if (!log.isWritable()) {
      throw cannotLog();
    }
    Audited<Boolean> write = marked(forgetting);
    try {
      backend.forget(write.command());
    } catch (RuntimeException e) {
      write.trail().record(write.command(), null, e);
      throw e;
    }
    write.trail().record(write.command(), null, null);
  }

  @Override
  public String check() {
    return backend.check();
  }

  @Override
  public void backup(OutputStream out) throws IOException {
    backend.backup(out);
  }

  @Override
  public List<Memtable> memtables() {
    return backend.memtables();
  }

  @Override
  public void close() {
    backend.close();
  }
}
