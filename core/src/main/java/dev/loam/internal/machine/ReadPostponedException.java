package dev.loam.internal.machine;

/** A read that cannot be answered where or when it was tried. It never reaches a user. */
public final class ReadPostponedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** What the read is waiting for. */
  public enum Need {
    /** Expired nodes must be swept before a revision can stand for what is left. */
    SWEEP,
    /** It walks more than its budget allows, and needs a thread that may take its time. */
    TIME
  }

  private final Need need;

  public ReadPostponedException(Need need) {
    super(need.name(), null, false, false);
    this.need = need;
  }

  public Need need() {
    return need;
  }
}
