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
 * A client number with its sequence of writes, and a connection that is replaced when it fails. One
 * thread uses it at a time.
 */
final class ClientChannel {
  private final Servers servers;
  private volatile @Nullable FrameConnection connection;
  private volatile boolean holdsLease;
  private volatile boolean isShut;
  private long client;
  private long lastSequence;

  /** Whether a copy of some write may still be on its way, in a socket or a stalled server. */
  private boolean mayHaveStrays;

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

  /** Copies a request's chunks to a stream. It is tried again only until the first has come. */
  @Nullable Value stream(Encoder request, OutputStream out) throws IOException {
    Encoder sealed = FrameConnection.sealed(request);
    try (RetryPolicy attempts = new RetryPolicy(servers)) {
      while (true) {
        try {
          FrameConnection open = connect();
          open.send(sealed);
          FrameConnection.Frame first = open.receive();
          return first.type == Wire.Answer.CHUNK ? copy(open, first, out) : first.result();
        } catch (NoAnswerException lost) {
          abandon();
          if (!attempts.allowAnother(lost)) {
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
      open.limitSilence(servers.patienceMillis());
      FrameConnection.Frame frame = first;
      for (; frame.type == Wire.Answer.CHUNK; frame = open.receive()) {
        out.write(frame.body.bytes());
      }
      open.limitSilence(servers.silenceMillis());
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

  /** Tries a command under a number, which is a new one if null, until its outcome is known. */
  @Nullable Value write(@Nullable RetriedWrite begun, Command<?> command) {
    RetriedWrite write = begun;
    try (RetryPolicy attempts = new RetryPolicy(servers)) {
      while (true) {
        try {
          FrameConnection open = connect(write);
          write = write == null ? nextWrite() : write;
          return tryOnce(open, Wire.Request.EXECUTE, write, command);
        } catch (NoAnswerException lost) {
          abandon();
          if (!attempts.allowAnother(lost)) {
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
      throw write == null ? refusal : write.turnedDown(refusal);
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
        doubt(write);
      }
      throw lost;
    } catch (LoamException refusal) {
      throw write.turnedDown(refusal);
    }
    return WriteOutcome.open(outcome);
  }

  /** Numbers a write. The lane must have been connected. */
  RetriedWrite nextWrite() {
    return new RetriedWrite(client, ++lastSequence);
  }

  void doubt(RetriedWrite write) {
    write.doubt();
    mayHaveStrays = true;
  }

  /** Returns the connection on which a session has just begun, and keeps its lease renewed. */
  FrameConnection holdLease() throws NoAnswerException {
    FrameConnection open = connection;
    if (open == null) {
      throw new NoAnswerException(NoAnswerException.How.BROKEN, "the connection was closed", null);
    }
    open.limitSilence(servers.patienceMillis());
    holdsLease = true;
    return open;
  }

  /** Ends the session on a connection. */
  void releaseLease(FrameConnection open) {
    holdsLease = false;
    try {
      open.send(Wire.seal(Wire.start(Wire.Request.END, 0)));
      open.limitSilence(servers.silenceMillis());
    } catch (NoAnswerException lost) {
      disconnect(); // That ends the session too.
    }
  }

  /** Does what is due by the clock. It is called from another thread than the lane's user. */
  void tend(long renewalMillis) {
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

  /** Tells the store to forget this lane's writes, without waiting for it, and hangs up. */
  void retire() {
    FrameConnection open = connection;
    if (open != null && lastSequence > 0) {
      Encoder frame = Wire.start(Wire.Request.EXECUTE, 0);
      new ForgetClient(client, mayHaveStrays ? lastSequence + 1 : ForgetClient.NO_FENCE)
          .encode(frame);
      try {
        open.send(Wire.seal(frame));
      } catch (NoAnswerException lost) {
        abandon(); // What the store remembers then ends by itself, within a day.
      }
    }
    shut();
  }

  /** Hangs up for good, from any thread. */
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
