package dev.loam;

/** What a move or a copy does if its target holds a value. */
public enum IfExists {
  /** It is refused, with the kind {@code WRONG_TYPE}. */
  REFUSE,
  /** The target is replaced, with all beneath it. */
  REPLACE
}
