package dev.loam.internal.machine;

/**
 * The release whose rules a command runs under.
 *
 * <p>Raft's log holds commands, and a node runs them again when it starts. An entry must then have
 * the effect that it had when it was acknowledged. So wherever a release changes what a write does,
 * or whether it is refused, the command asks {@link Context#rules()} and keeps the earlier rule for
 * earlier entries. An embedded store's log holds changes, and needs none of this.
 */
public enum RulesVersion {
  /** The rules of Loam 0.1.0. */
  V1,

  /** The rules of every new command. */
  V2;

  public static final RulesVersion CURRENT = V2;
}
