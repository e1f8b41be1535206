package dev.loam.internal.value.json;

import dev.loam.Key;
import dev.loam.Value;
import org.jspecify.annotations.Nullable;

/** A read-only view of a value that can be traversed without loading all of it into memory. */
public interface Data {
  Value.Type type();

  /** Returns a scalar's content, as {@link dev.loam.internal.value.Packed#content} does. */
  byte[] bytes();

  /** Returns the subtree that a reference may lead into, or null for all that is no reference. */
  @Nullable Key reach();

  /** Starts a walk over a list's items or an object's members. */
  Children children();

  /** Returns all of it as a value. */
  Value value();

  static Data of(Value value) {
    return new ValueData(value);
  }

  /** A cursor over the items of a list or the members of an object. */
  interface Children {
    /** Moves to the next child, and returns whether there is one. */
    boolean next();

    /** Returns the name of the member at the position. */
    byte[] name();

    Data data();
  }
}
