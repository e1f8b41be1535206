package dev.loam.cli.transfer;

/**
 * One token of a YAML stream.
 *
 * @param text a scalar's content, or the anchor that an alias names
 * @param tag a node's tag, or empty
 * @param isPlain whether it is a scalar that is neither in quotes nor a block
 */
record YamlToken(Kind kind, String text, String tag, boolean isPlain) {
  /** The kinds of token. */
  enum Kind {
    MAPPING,
    SEQUENCE,
    END,
    SCALAR,
    ALIAS,
    DOCUMENT,
    STREAM_END,
    /** A token that carries no data, such as the end of a document. */
    OTHER
  }

  static YamlToken of(Kind kind) {
    return of(kind, "");
  }

  static YamlToken of(Kind kind, String tag) {
    return new YamlToken(kind, "", tag, false);
  }

  static YamlToken alias(String anchor) {
    return new YamlToken(Kind.ALIAS, anchor, "", false);
  }

  /** Returns whether it is a plain, untagged scalar, whose type is inferred from its text. */
  boolean isImplicit() {
    return isPlain && tag.isEmpty();
  }

  /** Returns by how much the token changes the level of nesting. */
  int nesting() {
    return kind == Kind.MAPPING || kind == Kind.SEQUENCE ? 1 : kind == Kind.END ? -1 : 0;
  }
}
