package dev.loam.cli.transfer;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.tree.Lists;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Editor;

/** Where an import goes, and what it may do to what is there. */
public record Destination(Key key, Mode mode) {
  /** How the file's content is combined with what is stored. */
  public enum Mode {
    /**
     * It is merged, but refused if that would replace the list at the key or remove all of an
     * object's members.
     */
    GUARDED,
    /** It is merged, whatever that replaces. */
    RECURSIVE,
    /** Its items are added to the list at the key. A value that is no list is one item. */
    APPEND
  }

  public Destination {
    if (mode == Mode.APPEND && key.isRoot()) {
      throw LoamException.invalid("--append needs the path of a list; is a variable unset?");
    }
  }

  /** Returns the write that puts a value there, which for {@link Mode#APPEND} is a list. */
  Command<?> write(Value value) {
    return switch (mode) {
      case GUARDED -> Query.merge(key, value).guarded();
      case RECURSIVE -> Query.merge(key, value);
      case APPEND -> new Lists.Push(key, Editor.End.BACK, value, null);
    };
  }
}
