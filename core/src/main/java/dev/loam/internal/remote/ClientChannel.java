package dev.loam.internal.remote;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.retry.ForgetClient;
import dev.loam.internal.commands.retry.WriteOutcome;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * A logical connection to the store, which outlives its sockets. It has a client id and numbers its
 * writes in sequence, so that the store applies a retried write only once. One thread uses it at a
 * time.
 */
final class ClientChannel {
  private final Servers servers;
  private volatile @Nullable FrameConnection connection;
  private volatile boolean holdsLease;
  private volatile boolean isShut;
  private long client;
  private long lastSequence;

  /** Whether a copy of some write may still be on its way, in a socket or a stalled server. */
  private boolean mayHaveDelayedWrites;

  long idleSinceNanos;

  ClientChannel(Servers servers) {
    this.servers = servers;
  }

  /** Returns a connection on which nothing is under way. */
  FrameConnection connect() throws NoAnswerException {
    FrameConnection open = connection;
    if (open != null && servers.isCurrent(open)) {
      open.probe();
      return open;
    }
    disconnect();
    checkOpen();
    open = servers.connect();
    connection = open;
    if (lastSequence == 0) {
      client = open.offeredClient();
    }
    checkOpen();
    return open;
  }

  /** Sends a request that is safe to repeat, and returns its result. */
  @Nullable Value ask(Encoder request) {
    try {
      return stream(request, OutputStream.nullOutputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Copies a request's chunks to a stream. The request is retried only until the first chunk has
   * arrived.
   */
  @Nullable Value stream(Encoder request, OutputStream out) throws IOException {
    Encoder sealed = FrameConnection.sealed(request);
    try (RetryPolicy retries = new RetryPolicy(servers)) {
      while (true) {
        try {
          FrameConnection open = connect();
          open.send(sealed);
          FrameConnection.Frame first = open.receive();
          return first.type == Wire.Answer.CHUNK ? copy(open, first, out) : first.result();
        } catch (NoAnswerException lost) {
          abandon();
          if (!retries.allowAnother(lost)) {
            throw RetryPolicy.refused(lost);
          }
        }
      }
    }
  }

  private @Nullable Value copy(FrameConnection open, FrameConnection.Frame first, OutputStream out)
      throws IOException {
    boolean isComplete = false;
    try {
      open.setReadTimeout(servers.timeoutMillis());
      FrameConnection.Frame frame = first;
      for (; frame.type == Wire.Answer.CHUNK; frame = open.receive()) {
        out.write(frame.body.bytes());
      }
      open.setReadTimeout(servers.readTimeoutMillis());
      isComplete = true;
      return frame.result();
    } catch (NoAnswerException lost) {
      throw new LoamException(
          LoamException.Kind.UNAVAILABLE,
          "the output is cut short (" + lost.getMessage() + "); run it again",
          lost);
    } finally {
      if (!isComplete) {
        disconnect();
      }
    }
  }

  /** Applies a write once, on whichever server answers, and returns its encoded result. */
  @Nullable Value write(Command<?> command) {
    return write(null, command);
  }

  /**
   * Retries a write until its outcome is known. It keeps the sequence number of {@code earlier}, or
   * takes a new one if that is null.
   */
  @Nullable Value write(@Nullable RetriedWrite earlier, Command<?> command) {
    RetriedWrite write = earlier;
    try (RetryPolicy retries = new RetryPolicy(servers)) {
      while (true) {
        try {
          FrameConnection open = connect(write);
          write = write == null ? nextWrite() : write;
          return tryOnce(open, Wire.Request.EXECUTE, write, command);
        } catch (NoAnswerException lost) {
          abandon();
          if (!retries.allowAnother(lost)) {
            throw write == null ? RetryPolicy.refused(lost) : write.givenUp(lost);
          }
        }
      }
    }
  }

  private FrameConnection connect(@Nullable RetriedWrite write) throws NoAnswerException {
    try {
      return connect();
    } catch (LoamException refusal) {
      throw write == null ? refusal : write.afterRefusal(refusal);
    }
  }

  @Nullable Value tryOnce(
      FrameConnection open, Wire.Request type, RetriedWrite write, Command<?> command)
      throws NoAnswerException {
    Encoder request = Wire.start(type, 0);
    write.encodeHead(request, write.sequence);
    command.encode(request);
    open.send(FrameConnection.sealed(request));
    Value outcome;
    try {
      outcome = open.receive().result();
    } catch (NoAnswerException lost) {
      if (lost.mayHaveApplied()) {
        markInDoubt(write);
      }
      throw lost;
    } catch (LoamException refusal) {
      throw write.afterRefusal(refusal);
    }
    return WriteOutcome.open(outcome);
  }

  /** Gives a write the next sequence number. The channel must have been connected. */
  RetriedWrite nextWrite() {
    return new RetriedWrite(client, ++lastSequence);
  }

  void markInDoubt(RetriedWrite write) {
    write.markInDoubt();
    mayHaveDelayedWrites = true;
  }

  /** Returns the connection on which a session has just begun, and keeps its lease renewed. */
  FrameConnection holdLease() throws NoAnswerException {
    FrameConnection open = connection;
    if (open == null) {
      throw new NoAnswerException(NoAnswerException.How.BROKEN, "the connection was closed", null);
    }
    open.setReadTimeout(servers.timeoutMillis());
    holdsLease = true;
    return open;
  }

  /** Ends the session on a connection. */
  void releaseLease(FrameConnection open) {
    holdsLease = false;
    try {
      open.send(Wire.seal(Wire.start(Wire.Request.END, 0)));
      open.setReadTimeout(servers.readTimeoutMillis());
    } catch (NoAnswerException lost) {
      disconnect(); // That ends the session too.
    }
  }

  /**
   * Closes the connection if a send has stalled, and renews the session's lease if that is due. The
   * pool's timer thread calls this, not the channel's user.
   */
  void onTimer(long renewalMillis) {
    FrameConnection open = connection;
    if (open != null) {
      open.closeIfStalled();
      try {
        if (holdsLease) {
          open.renewAfter(renewalMillis);
        }
      } catch (NoAnswerException lost) {
        open.close(); // The session's next step finds it closed, and reports that.
      }
    }
  }

  /** Drops a connection that has failed, so that the next try goes to another server. */
  void abandon() {
    FrameConnection open = connection;
    if (open != null) {
      servers.abandon(open);
    }
    disconnect();
  }

  /**
   * Tells the store to drop the receipts of this channel's writes, without waiting for its answer,
   * and disconnects.
   */
  void retire() {
    FrameConnection open = connection;
    if (open != null && lastSequence > 0) {
      Encoder frame = Wire.start(Wire.Request.EXECUTE, 0);
      new ForgetClient(client, mayHaveDelayedWrites ? lastSequence + 1 : ForgetClient.NO_FENCE)
          .encode(frame);
      try {
        open.send(Wire.seal(frame));
      } catch (NoAnswerException lost) {
        abandon(); // The store's receipts then expire by themselves, within a day.
      }
    }
    shut();
  }

  /** Disconnects for good, from any thread. */
  void shut() {
    isShut = true;
    disconnect();
  }

  private void disconnect() {
    FrameConnection open = connection;
    connection = null;
    holdsLease = false;
    if (open != null) {
      open.close();
    }
  }

  private void checkOpen() {
    if (isShut) {
      disconnect();
      throw ChannelPool.closed();
    }
  }
}
