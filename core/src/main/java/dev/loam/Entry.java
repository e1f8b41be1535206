package dev.loam;

import java.time.Instant;
import java.util.Optional;

/**
 * A value with its metadata, both from the same instant.
 *
 * @param value the exact value, without the noise that a fading {@link Policy} adds to other reads
 * @param stat the metadata
 */
public record Entry(Value value, Stat stat) {
  /** Returns 0 if the node was written once, and one more for each later write at or beneath it. */
  public long version() {
    return stat.version();
  }

  /** Returns the number of the last commit at or beneath the node. It is never used again. */
  public long revision() {
    return stat.revision();
  }

  /** Returns the time of the last commit at or beneath the node. */
  public Instant modified() {
    return stat.modified();
  }

  /** Returns the node's own lifetime. */
  public Lifetime lifetime() {
    return stat.lifetime();
  }

  /** Returns when the node expires, by its own lifetime or an ancestor's; empty for never. */
  public Optional<Instant> expires() {
    return stat.expires();
  }
}
