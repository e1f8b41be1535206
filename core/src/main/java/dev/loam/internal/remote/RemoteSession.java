package dev.loam.internal.remote;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Session;
import dev.loam.internal.commands.retry.RefusedWrite;
import dev.loam.internal.commands.retry.Reservations;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.ReadCommand;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A session that lives on the server for as long as its connection and its lease. The commit is
 * sent on that same connection, so no commit can start once the session is gone. A commit whose
 * outcome is unknown is not sent again. A {@link RefusedWrite} with its sequence number is, which
 * either returns the commit's result or keeps it from ever being applied.
 */
final class RemoteSession implements Session {
  private final ChannelPool pool;
  private final ClientChannel channel;
  private final Mode mode;
  private final FrameConnection connection;
  private @Nullable NoAnswerException loss;
  private boolean isClosed;

  private RemoteSession(
      ChannelPool pool, ClientChannel channel, Mode mode, FrameConnection connection) {
    this.pool = pool;
    this.channel = channel;
    this.mode = mode;
    this.connection = connection;
  }

  static Session begin(ChannelPool pool, Mode mode, long leaseMillis) {
    ClientChannel channel = pool.borrow();
    Session session = null;
    try {
      channel.ask(Wire.start(Wire.Request.BEGIN, 0).choice(mode).number(leaseMillis));
      session = new RemoteSession(pool, channel, mode, channel.holdLease());
      return session;
    } catch (NoAnswerException lost) {
      channel.abandon();
      throw RetryPolicy.refused(lost);
    } finally {
      if (session == null) {
        pool.giveBack(channel);
      }
    }
  }

  /** Returns the session whose commit a command is, or null if it is an ordinary one. */
  static @Nullable RemoteSession committedBy(Command<?> command) {
    return command instanceof Composites.Batch batch
            && !batch.steps().isEmpty()
            && batch.steps().get(0) instanceof Checks checks
        ? checks.session()
        : null;
  }

  @Override
  public synchronized <R> R execute(Command<R> command) {
    Encoder request = Wire.start(Wire.Request.STEP, 0);
    command.encode(request);
    try {
      open().send(FrameConnection.sealed(request));
      return command.decodeResult(connection.receive().result());
    } catch (NoAnswerException lost) {
      lose(lost);
      throw ended(LoamException.Kind.UNAVAILABLE, lost);
    }
  }

  /** Returns one command that stands for the checks, which stay on the server. */
  @Override
  public List<Command<?>> checks() {
    return List.of(new Checks());
  }

  @Override
  public synchronized boolean isCutOff() {
    return loss != null && !loss.isAnswer();
  }

  /** Runs a batch that starts with this session's {@link #checks}. */
  synchronized @Nullable Value commit(Composites.Batch batch) {
    List<Command<?>> steps = new ArrayList<>(batch.steps());
    steps.set(0, Composites.Batch.of());
    // The server adds this step by itself, unless it is one of 0.1.0, which would refuse it.
    Collections.replaceAll(steps, Reservations.GiveWay.UNRESERVED, Composites.Batch.of());
    RetriedWrite write = channel.nextWrite();
    try {
      return channel.tryOnce(open(), Wire.Request.COMMIT, write, new Composites.Batch(steps));
    } catch (NoAnswerException lost) {
      lose(lost);
      // To an optimistic transaction this is one more conflict, so it runs again elsewhere.
      LoamException ended = ended(LoamException.Kind.CONFLICT, lost);
      if (!write.isInDoubt()) {
        // A server's own refusal must not look like a conflict, or the transaction would be retried
        // for ever.
        throw lost.isAnswer() ? RetryPolicy.refused(lost) : ended;
      }
      return channel.write(
          write, new RefusedWrite(ended.kind(), String.valueOf(ended.getMessage())));
    }
  }

  @Override
  public synchronized void close() {
    if (!isClosed) {
      isClosed = true;
      if (loss == null) {
        channel.releaseLease(connection);
      }
      pool.giveBack(channel);
    }
  }

  private FrameConnection open() throws NoAnswerException {
    if (isClosed) {
      throw new IllegalStateException("the transaction is over");
    } else if (loss != null) {
      throw new NoAnswerException(
          NoAnswerException.How.UNSENT, String.valueOf(loss.getMessage()), loss);
    }
    return connection;
  }

  private void lose(NoAnswerException lost) {
    if (loss == null) {
      loss = lost;
      channel.abandon();
    }
  }

  private LoamException ended(LoamException.Kind ifShared, NoAnswerException lost) {
    boolean isExclusive = mode == Mode.EXCLUSIVE;
    return LoamException.of(
        isExclusive ? LoamException.Kind.LOCK_LOST : ifShared,
        ("the transaction has lost its " + (isExclusive ? "turn" : "snapshot"))
            + (" (" + lost.getMessage() + "); nothing was committed, so run it again"));
  }

  private final class Checks implements ReadCommand<Void>, Returns.Nothing {
    RemoteSession session() {
      return RemoteSession.this;
    }

    @Override
    public Void run(Context context) {
      throw misplaced();
    }

    @Override
    public void encode(Encoder out) {
      throw misplaced();
    }

    private IllegalStateException misplaced() {
      return new IllegalStateException("a session's checks must lead a batch that is executed");
    }
  }
}
