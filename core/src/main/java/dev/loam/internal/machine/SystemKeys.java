package dev.loam.internal.machine;

import dev.loam.Key;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.codec.Utf8;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys of Loam's own records. Each kind has an area: a top-level name in the system space. */
public final class SystemKeys {
  /** The areas of steps' leases, and of the callers that wait for one. */
  public static final String LEASES = "leases";

  public static final String WAITING = "waiting";

  static final byte[] RECORD = {'='};

  private SystemKeys() {}

  /** Returns the key of an area, or of something in it. */
  public static Key of(String area, String... names) {
    Key key = Packed.systemRoot().child(area);
    for (String name : names) {
      key = key.child(name);
    }
    return key;
  }

  /**
   * Returns the place in an area that mirrors a user's key. It has the key's own record as the
   * member {@code =}, and the places of the key's members under their names led by {@code /}.
   */
  public static Key mirror(String area, Key userKey) {
    byte[][] names = new byte[userKey.size() + 1][];
    names[0] = Utf8.encode(area);
    for (int i = 0; i < userKey.size(); i++) {
      names[i + 1] = mirrored(Packed.name(userKey, i));
    }
    return Packed.systemKey(names);
  }

  /** Returns the key of the record that an area keeps about a user's key. */
  public static Key recordOf(String area, Key userKey) {
    return Packed.child(mirror(area, userKey), RECORD);
  }

  /** Returns the user's name that a member of a mirror stands for, or null for the record. */
  public static byte @Nullable [] unmirrored(byte[] name) {
    return name[0] == '/' ? Arrays.copyOfRange(name, 1, name.length) : null;
  }

  static byte[] mirrored(byte[] name) {
    return new Encoder(name.length + 1).u8('/').raw(name, 0, name.length).toByteArray();
  }

  /**
   * Adds the user's keys that have a record at or beneath a place in a mirror, as if that were the
   * place of the given key. The place may be missing.
   */
  static void collectKeys(Context context, @Nullable LiveNode place, Key key, List<Key> keys) {
    for (LiveNode.Walk walk = place == null ? null : place.children();
        walk != null && walk.next(); ) {
      byte[] name = unmirrored(walk.name());
      if (name == null) {
        context.collect(16 + Packed.nameBytes(key) / 4);
        keys.add(key);
      } else if (key.size() < Limits.DEPTH) {
        collectKeys(context, walk.member(), Packed.child(key, name), keys);
      }
    }
  }
}
