package dev.loam.cli.transfer;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns values into the writes that merge them at a key, cut into parts of bounded size, and
 * refuses anything that the store would refuse. A cut can fall between the members of any object
 * that has a key and between the items of any list that has one. Unless they append, writing the
 * parts twice does no harm.
 */
final class Partitioner {
  static final int PART_BYTES = 2 << 20;
  static final int PART_NODES = 20_000;

  private final Destination destination;
  private final Key key;
  private final Consumer<Part> parts;
  private final BooleanSupplier wantsParts;

  /** The objects and lists that have begun and not ended, outermost first. */
  private final List<Container> open = new ArrayList<>();

  private List<Command<?>> writes = new ArrayList<>();
  private long bytes;
  private long nodes;
  private long markableCount;

  /** The bytes of the keys that the writes may come to name, which count towards a commit too. */
  private long keyBytes;

  /** Once the parts are not wanted, they only tell their sizes, and no values are put together. */
  Partitioner(Destination destination, Consumer<Part> parts, BooleanSupplier wantsParts) {
    this.wantsParts = wantsParts;
    this.destination = destination;
    this.key = destination.key();
    this.parts = parts;
  }

  private static final class Container {
    final boolean isObject;

    /** Whether it is a node, rather than something inside a list's item. */
    final boolean hasKey;

    final long keyBytes;
    final Children children = new Children();
    byte[] currentName = {};

    /** Whether some of it has gone into a part already. */
    boolean isCut;

    Container(Value.Type type, @Nullable Container parent, long keyBytes) {
      this.isObject = type == Value.Type.OBJECT;
      this.hasKey = hasKeysIn(parent);
      this.keyBytes = keyBytes;
    }

    static boolean hasKeysIn(@Nullable Container parent) {
      return parent == null || (parent.hasKey && parent.isObject);
    }

    void add(Value value) {
      children.add(currentName, value);
    }

    Value take() {
      return isObject ? children.takeObject() : children.takeList();
    }
  }

  void beginObject() {
    begin(Value.Type.OBJECT);
  }

  void beginList() {
    begin(Value.Type.LIST);
  }

  private void begin(Value.Type type) {
    admit(type, 0);
    open.add(new Container(type, innermost(), nextKeyBytes()));
  }

  private long nextKeyBytes() {
    Container parent = innermost();
    return parent == null
        ? Packed.size(key.toValue())
        : parent.keyBytes + parent.currentName.length;
  }

  /** Takes a whole small object of scalars, none of which could be a reference. */
  void flatObject(Value object, int members) {
    nodes += members;
    admit(Value.Type.OBJECT, Packed.size(object));
    Limits.checkDepth(key.size() + open.size() + Packed.depth(object));
    keyBytes += Container.hasKeysIn(innermost()) ? members * nextKeyBytes() : 0;
    add(object);
  }

  void name(String name) {
    Container object = requireNonNull(innermost());
    object.currentName = Utf8.encode(name);
    Limits.checkName(object.currentName.length);
    bytes += object.currentName.length;
    keyBytes += object.hasKey ? object.keyBytes : 0;
  }

  void scalar(Value value) {
    Limits.checkScalar(Packed.bytes(value).length);
    admit(value.type(), Packed.bytes(value).length);
    markableCount += Packed.hasMarkable(value) ? 1 : 0;
    add(value);
  }

  /** Returns how many of the strings so far could be references. */
  long markableCount() {
    return markableCount;
  }

  void end() {
    Container ended = requireNonNull(innermost());
    if (ended.isCut) {
      write(open.size() - 1);
    }
    open.remove(open.size() - 1);
    if (!ended.isCut) {
      add(wantsParts.getAsBoolean() ? ended.take() : Value.NULL);
    }
  }

  /** Emits the last part, once every value has ended. */
  void finish() {
    if (!open.isEmpty()) {
      end(); // This is the list around a single item to append.
    }
    if (!writes.isEmpty()) {
      cut();
    }
  }

  private void admit(Value.Type type, int contentBytes) {
    if (open.isEmpty()
        && destination.mode() == Destination.Mode.APPEND
        && type != Value.Type.LIST) {
      beginList();
    } else if (open.isEmpty() && key.isRoot() && type != Value.Type.OBJECT) {
      throw LoamException.invalid(
          "the root takes only an object, not " + type.phrase() + "; give a path before --import");
    }
    Limits.checkDepth(key.size() + open.size());
    bytes += contentBytes + 1L;
    nodes++;
    // A part this large is one item of a list, which cannot be cut.
    Limits.checkCommit(bytes + keyBytes);
    if (nodes > Limits.VALUES) {
      throw Limits.exceeded("one item of a list", "650,000 values");
    }
  }

  private void add(Value value) {
    Container parent = innermost();
    if (parent == null) {
      writes.add(destination.write(value));
    } else if (wantsParts.getAsBoolean()) {
      parent.add(value);
    }
    boolean isFull = bytes + keyBytes >= PART_BYTES || nodes >= PART_NODES;
    if (isFull && (parent == null || parent.hasKey)) {
      cut();
    }
  }

  private void cut() {
    for (int level = 0; level < open.size(); level++) {
      write(level);
    }
    Part part = new Part(writes, bytes, nodes, keyBytes);
    writes = new ArrayList<>();
    bytes = 0;
    nodes = 0;
    keyBytes = 0;
    parts.accept(part);
  }

  /** The first piece of a list replaces what was stored, and the others are added to it. */
  private void write(int level) {
    Container container = open.get(level);
    Value piece = container.take();
    if (!container.isCut || (container.isObject && Packed.children(piece).length > 0)) {
      writes.add(destination.write(withinParents(piece, level)));
    } else if (Packed.children(piece).length > 0) {
      writes.add(destination.append(keyAt(level), piece));
    }
    container.isCut = true;
  }

  /**
   * Every merge starts at the destination, so the checks on it are the same wherever the cuts fall.
   */
  private Value withinParents(Value piece, int level) {
    Value value = piece;
    for (int i = level - 1; i >= 0; i--) {
      value = Packed.object(new byte[][] {open.get(i).currentName}, new Value[] {value});
    }
    return value;
  }

  private Key keyAt(int level) {
    Key at = key;
    for (Container parent : open.subList(0, level)) {
      at = Packed.child(at, parent.currentName);
    }
    return at;
  }

  private @Nullable Container innermost() {
    return open.isEmpty() ? null : open.get(open.size() - 1);
  }
}
