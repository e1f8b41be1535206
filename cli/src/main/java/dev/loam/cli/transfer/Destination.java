package dev.loam.cli.transfer;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.tree.Lists;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.value.Packed;

/**
 * Where an import goes, and what it may do to what is there.
 *
 * @param makesReferences whether the strings that start with {@code !} become references
 */
public record Destination(Key key, Mode mode, boolean makesReferences) {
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
    if (mode == Mode.APPEND) {
      return append(key, value);
    }
    Query merge = makesReferences ? Query.merge(key, value) : Query.merge(key, value).asData();
    return mode == Mode.GUARDED ? merge.guarded() : merge;
  }

  /** Returns the write that adds items to a list at or beneath the key. */
  Command<?> append(Key list, Value items) {
    return makesReferences && Packed.hasMarkable(items)
        ? Query.append(list, items)
        : new Lists.Push(list, Editor.End.BACK, items, null);
  }
}
