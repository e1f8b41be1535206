package dev.loam.internal.remote;

import dev.loam.LoamException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;

/** A server gave no final answer, so the request may be tried again, there or elsewhere. */
final class NoAnswerException extends Exception {
  private static final long serialVersionUID = 1;

  /** What is known about the request. */
  enum How {
    /** The server did not start it. */
    UNSENT,
    /** The connection broke or fell silent after it was sent. */
    BROKEN,
    /** The server answered that it is unavailable. */
    TURNED_AWAY,
    /** The server answered that it does not know the outcome. */
    UNDECIDED
  }

  private final How how;

  NoAnswerException(How how, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.how = how;
  }

  static NoAnswerException unsent(ServerAddress address, IOException cause) {
    return new NoAnswerException(How.UNSENT, address + ": " + describe(cause), cause);
  }

  static NoAnswerException unanswered(ServerAddress address, IOException cause) {
    return new NoAnswerException(How.BROKEN, address + ": " + describe(cause), cause);
  }

  /** Returns a server's refusal if it is final, and throws it if it is worth another try. */
  static LoamException unlessFinal(LoamException refusal) throws NoAnswerException {
    String message = String.valueOf(refusal.getMessage());
    if (refusal.kind() == LoamException.Kind.UNAVAILABLE) {
      throw new NoAnswerException(How.TURNED_AWAY, message, refusal);
    } else if (refusal.kind() == LoamException.Kind.OUTCOME_UNKNOWN) {
      throw new NoAnswerException(How.UNDECIDED, message, refusal);
    }
    return refusal;
  }

  How how() {
    return how;
  }

  boolean mayHaveApplied() {
    return how != How.UNSENT && how != How.TURNED_AWAY;
  }

  boolean isAnswer() {
    return how == How.TURNED_AWAY || how == How.UNDECIDED;
  }

  private static String describe(IOException cause) {
    if (cause instanceof SocketTimeoutException) {
      return "it does not answer";
    }
    return cause instanceof UnknownHostException
        ? "unknown host"
        : String.valueOf(cause.getMessage());
  }
}
