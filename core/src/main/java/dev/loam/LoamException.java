package dev.loam;

import org.jspecify.annotations.Nullable;

/**
 * A store has failed, or has refused a request. The message is one line for people, and {@link
 * #kind} lets code tell the causes apart.
 */
public class LoamException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** What went wrong. Nothing was changed, unless the kind is {@link #OUTCOME_UNKNOWN}. */
  public enum Kind {
    /** The input is malformed. */
    INVALID,
    /** The key holds a value that the operation does not fit. */
    WRONG_TYPE,
    /** The input is past a limit, which the message names. */
    LIMIT,
    /** A key that had to exist does not. */
    MISSING,
    /** The condition of a conditional write does not hold. */
    CONDITION_FAILED,
    /** What a transaction read has changed since. */
    CONFLICT,
    /** The caller's token does not allow this. */
    DENIED,
    /** Somebody else holds the lock. */
    BUSY,
    /** The caller no longer holds its lock. */
    LOCK_LOST,
    /** The time allowed ran out. */
    TIMED_OUT,
    /** The write may or may not have been committed. */
    OUTCOME_UNKNOWN,
    /** A file of the store is damaged. */
    DAMAGED,
    /** The store or its server cannot be used just now. */
    UNAVAILABLE,
    /** Loam has met a bug of its own, which is logged. Trying again is unlikely to help. */
    INTERNAL,
    /** Two members would have the same value in a field that a {@link Policy} makes unique. */
    DUPLICATE
  }

  private final Kind kind;

  /** Makes a failure of the given kind. */
  public LoamException(Kind kind, String message) {
    this(kind, message, null);
  }

  /** Makes a failure of the given kind that another one caused. */
  public LoamException(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  /**
   * Returns a {@link ConflictException} for {@code CONFLICT}, and a plain failure for any other
   * kind.
   */
  public static LoamException of(Kind kind, String message) {
    return kind == Kind.CONFLICT
        ? new ConflictException(message)
        : new LoamException(kind, message);
  }

  /** Returns a refusal of malformed input. */
  public static LoamException invalid(String message) {
    return new LoamException(Kind.INVALID, message);
  }

  /** Returns what went wrong. */
  public Kind kind() {
    return kind;
  }
}
