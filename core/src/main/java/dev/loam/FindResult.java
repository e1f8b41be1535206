package dev.loam;

import java.util.List;
import java.util.Optional;

/**
 * What a {@link Find} has found.
 *
 * @param members the matches, in order
 * @param next what to pass to {@link Find#cursor(String)}, if the limit has left matches out
 */
public record FindResult(List<Match> members, Optional<String> next) {
  /**
   * One member or item.
   *
   * @param name its name, which for an item is its index
   * @param value its exact value, or an object of the fields that were selected
   */
  public record Match(String name, Value value) {}

  /** Keeps an immutable copy of the matches. */
  public FindResult {
    members = List.copyOf(members);
  }

  /** Returns the names of the matches, in order. */
  public List<String> names() {
    return members.stream().map(Match::name).toList();
  }
}
