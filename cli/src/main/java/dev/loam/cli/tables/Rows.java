package dev.loam.cli.tables;

import dev.loam.Value;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A walk over the rows of a file, each of which becomes an item or a member. */
public interface Rows {
  /** Moves to the next row, and returns whether there is one. */
  boolean next() throws IOException;

  /** Returns the line on which the row starts. */
  long line();

  /** Returns the text of the row's key, or null if the rows have none. */
  @Nullable String key();

  /** Returns the row as it is to be stored. */
  Value value();

  /** Refuses a row that is past a limit, given the levels of nesting that it has room for. */
  void checkLimits(int depth);
}
