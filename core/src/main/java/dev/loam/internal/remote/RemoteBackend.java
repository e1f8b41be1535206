package dev.loam.internal.remote;

import static java.util.Objects.requireNonNull;

import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.backend.PendingReply;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.backend.Session;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The backend for a server or cluster. A call that waits borrows a channel from the pool, and
 * submitted commands share the pipeline.
 */
final class RemoteBackend implements Backend {
  /** With this many connections in use, further commands share the pipeline's. */
  private static final int MAX_CHANNELS = 64;

  private final Servers servers;
  private final ChannelPool pool;
  private final Set<Feed> feeds = ConcurrentHashMap.newKeySet();

  /** Made on first use, so that a process with one command to run never loads it. */
  private volatile @Nullable Pipeline pipeline;

  RemoteBackend(Servers servers) {
    this.servers = servers;
    this.pool = new ChannelPool(servers);
  }

  @Override
  public <R> R execute(Command<R> command) {
    Pipeline started = pipeline;
    if (started != null && command.writes()) {
      started.awaitWrites();
    }
    RemoteSession session = RemoteSession.committedBy(command);
    if (session != null) {
      return command.decodeResult(session.commit((Composites.Batch) command));
    } else if (pool.borrowedCount() >= MAX_CHANNELS && !pipeline().isOwnThread()) {
      return executeInPipeline(command);
    } else if (!command.writes()) {
      return command.decodeResult(ask(request(Wire.Request.EXECUTE, command)));
    }
    ClientChannel channel = pool.borrow();
    try {
      return command.decodeResult(channel.write(command));
    } finally {
      pool.giveBack(channel);
    }
  }

  private <R> R executeInPipeline(Command<R> command) {
    PendingReply<R> reply = new PendingReply<>();
    submit(command, reply);
    return reply.await();
  }

  @Override
  public <R> void submit(Command<R> command, Reply<? super R> reply) {
    pipeline().submit(command, reply);
  }

  @Override
  public void print(Command<Value> command, OutputStream out) throws IOException {
    if (command.writes()) {
      out.write(Packed.bytes(execute(command)));
    } else {
      stream(request(Wire.Request.PRINT, command), out);
    }
  }

  @Override
  public Session begin(Session.Mode mode) {
    return RemoteSession.begin(pool, mode, servers.timeoutMillis());
  }

  @Override
  public Feed follow(Interest interest, long afterRevision) {
    return RemoteFeed.open(servers, interest, afterRevision, feeds);
  }

  @Override
  public void compact() {
    ask(Wire.start(Wire.Request.COMPACT, 0));
  }

  @Override
  public void forget(Command<Boolean> forgetting) {
    ask(request(Wire.Request.FORGET, forgetting));
  }

  @Override
  public String check() {
    return requireNonNull(ask(Wire.start(Wire.Request.CHECK, 0))).asString();
  }

  @Override
  public void backup(OutputStream out) throws IOException {
    stream(Wire.start(Wire.Request.BACKUP, Wire.BACKUP_FORMAT), out);
  }

  @Override
  public void close() {
    Pipeline started = pipeline;
    if (started != null) {
      started.close();
    }
    for (Feed feed : feeds) {
      feed.close();
    }
    pool.close();
  }

  private Pipeline pipeline() {
    Pipeline started = pipeline;
    return started == null ? startPipeline() : started;
  }

  private synchronized Pipeline startPipeline() {
    Pipeline started = pipeline;
    if (started == null) {
      started = new Pipeline(servers, pool);
      pipeline = started;
    }
    return started;
  }

  private static Encoder request(Wire.Request type, Command<?> command) {
    Encoder frame = Wire.start(type, 0);
    command.encode(frame);
    return frame;
  }

  private @Nullable Value ask(Encoder request) {
    ClientChannel channel = pool.borrow();
    try {
      return channel.ask(request);
    } finally {
      pool.giveBack(channel);
    }
  }

  private void stream(Encoder request, OutputStream out) throws IOException {
    ClientChannel channel = pool.borrow();
    try {
      channel.stream(request, out);
    } finally {
      pool.giveBack(channel);
    }
  }
}
