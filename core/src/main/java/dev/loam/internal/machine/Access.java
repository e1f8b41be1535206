package dev.loam.internal.machine;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.internal.value.Packed;

/**
 * What a caller may do.
 *
 * @param scope the subtree that it may reach
 */
public record Access(Key scope, boolean readOnly) {
  public static final Access FULL = new Access(Key.root(), false);

  /** Refuses a user's key that lies outside the scope. */
  public void checkRead(Key key) {
    if (!key.startsWith(scope) && !Packed.isSystem(key)) {
      throw new LoamException(
          LoamException.Kind.DENIED, "cannot reach " + key + ": the token is limited to " + scope);
    }
  }

  /** Refuses a write to a user's key that lies outside the scope, and any write if read-only. */
  public void checkWrite(Key key) {
    checkRead(key);
    if (readOnly && !Packed.isSystem(key)) {
      throw new LoamException(
          LoamException.Kind.DENIED, "cannot change " + key + ": the token is read-only");
    }
  }

  /** Returns what both this and the other allow. */
  public Access and(Access other) {
    boolean isWider = scope.startsWith(other.scope);
    if (!isWider) {
      checkRead(other.scope);
    }
    return new Access(isWider ? scope : other.scope, readOnly || other.readOnly);
  }

  /** Refuses a limited token an action, such as "manage tokens". */
  public void checkFull(String action) {
    if (!equals(FULL)) {
      throw new LoamException(
          LoamException.Kind.DENIED,
          "cannot " + action + " with a limited token; use the server's own");
    }
  }
}
