package dev.loam.internal.commands.humus;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A path that holds entities. In the tree it is an object, whose members are the paths beneath it
 * and its own entities. An entity's name is a colon and its id, followed by a plus sign if it is at
 * several paths; a segment that itself starts with a colon gets a second one.
 *
 * @param root the subtree of all paths
 * @param path the names beneath the root
 */
public record EntityPath(Key root, Key path) {
  private static final Pattern ENTITY_NAME = Pattern.compile(":(\\d{10,18})(\\+?)");

  /** The name of an entity's node. Ids rise with time. */
  record Name(long id, boolean isShared) {
    static @Nullable Name parse(String name) {
      Matcher parts = name.startsWith(":") ? ENTITY_NAME.matcher(name) : null;
      return parts != null && parts.matches()
          ? new Name(Long.parseLong(parts.group(1)), !parts.group(2).isEmpty())
          : null;
    }

    /** Returns the name, padded so that members are listed oldest first. */
    String text() {
      String digits = Long.toString(id);
      return ":" + "0".repeat(Math.max(0, 10 - digits.length())) + digits + (isShared ? "+" : "");
    }
  }

  /** Returns the place that a URL's segments name. */
  public static EntityPath of(Key root, List<String> segments) {
    return new EntityPath(
        root,
        Key.of(segments.stream().map(name -> name.startsWith(":") ? ":" + name : name).toList()));
  }

  public static EntityPath decode(Decoder in) {
    return new EntityPath(in.key(), in.key());
  }

  /** Returns the key of the object that holds the entities. */
  public Key key() {
    return root.resolve(path);
  }

  Key key(Name entity) {
    return key().child(entity.text());
  }

  /** Returns the place in the same subtree whose path is this list of names. */
  EntityPath sibling(Value names) {
    return new EntityPath(root, Key.of(names.asList().stream().map(Value::asString).toList()));
  }

  Encoder encode(Encoder out) {
    return out.key(root).key(path);
  }
}
