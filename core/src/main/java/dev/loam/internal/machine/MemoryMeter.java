package dev.loam.internal.machine;

/** Counts a running command's memory somewhere outside it, such as in a server's budget. */
public interface MemoryMeter {
  /**
   * Is told the estimated heap that the command needs in all, before it takes that much. It may
   * refuse with a {@link dev.loam.LoamException}, and the command then changes nothing.
   */
  void require(long bytes);

  /**
   * Is asked for the heap that a copy takes. Returns false if the fixed limit on a write is to hold
   * for it, as it must where every node has to decide alike. It may refuse.
   */
  default boolean admitsCopy(long bytes) {
    return false;
  }

  /**
   * Is told the heap that a write's puts take so far, and refuses what this heap can never hold.
   */
  default void admitPuts(long bytes) {}
}
