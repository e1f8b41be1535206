package dev.loam.internal.remote;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Session;
import dev.loam.internal.commands.retry.RefusedWrite;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.ReadCommand;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A session that lives on the server for as long as its connection and its lease. The commit
 * travels on that connection, which is the fence: once the session is gone, no commit of it can
 * start, and a commit that is in doubt is settled instead of being sent again.
 */
final class RemoteSession implements Session {
  private final ChannelPool lanes;
  private final ClientChannel lane;
  private final Mode mode;
  private final FrameConnection connection;
  private @Nullable NoAnswerException loss;
  private boolean isClosed;

  private RemoteSession(
      ChannelPool lanes, ClientChannel lane, Mode mode, FrameConnection connection) {
    this.lanes = lanes;
    this.lane = lane;
    this.mode = mode;
    this.connection = connection;
  }

  static Session begin(ChannelPool lanes, Mode mode, long leaseMillis) {
    ClientChannel lane = lanes.borrow();
    Session session = null;
    try {
      lane.ask(Wire.start(Wire.Request.BEGIN, 0).choice(mode).number(leaseMillis));
      session = new RemoteSession(lanes, lane, mode, lane.holdLease());
      return session;
    } catch (NoAnswerException lost) {
      lane.abandon();
      throw RetryPolicy.refused(lost);
    } finally {
      if (session == null) {
        lanes.giveBack(lane);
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
    RetriedWrite write = lane.nextWrite();
    try {
      return lane.tryOnce(open(), Wire.Request.COMMIT, write, new Composites.Batch(steps));
    } catch (NoAnswerException lost) {
      lose(lost);
      // To an optimistic transaction this is one more conflict, so it runs again elsewhere.
      LoamException ended = ended(LoamException.Kind.CONFLICT, lost);
      if (!write.isInDoubt()) {
        // A server's own refusal must not look like one, or it would be tried for ever.
        throw lost.isAnswer() ? RetryPolicy.refused(lost) : ended;
      }
      return lane.write(write, new RefusedWrite(ended.kind(), String.valueOf(ended.getMessage())));
    }
  }

  @Override
  public synchronized void close() {
    if (!isClosed) {
      isClosed = true;
      if (loss == null) {
        lane.releaseLease(connection);
      }
      lanes.giveBack(lane);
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
      lane.abandon();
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
