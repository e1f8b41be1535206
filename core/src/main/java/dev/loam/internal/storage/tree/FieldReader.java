package dev.loam.internal.storage.tree;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.loam.Value;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.Names;
import dev.loam.internal.value.Marks;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.Timestamps;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.fields.Field;
import dev.loam.internal.value.fields.SortKeys;
import dev.loam.internal.value.json.Data;
import dev.loam.internal.value.json.JsonWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads the {@link Field}s of a branch's members, one member and one field at a time. Finds and
 * indexes both go through it, so they cannot disagree. A packed member is read in its record, and
 * nothing is built for it. This class sees all that is stored, and a subclass may hide some.
 */
public class FieldReader {
  private final Draft draft;
  private final Branch collection;

  /** The member's record, for as long as nobody has needed it as a {@link Member}. */
  private @Nullable LayerRecord record;

  private @Nullable Member member;

  /** The field's type. Its bytes are a scalar's content, or else the encoded members or items. */
  private Value.Type type = Value.Type.NULL;

  private byte[] array = Member.NO_BYTES;
  private int from;
  private int to;

  /** Where the field's whole encoding starts, if it lies inside a packed value or an item. */
  private int valueAt;

  /** The field, if it has a record of its own. */
  private @Nullable Node node;

  /** For {@link #nextText}: the place of the next encoded item, or the walk over stored ones. */
  private int nextAt;

  private @Nullable RangeWalk items;
  private boolean hasGivenText;

  /** The scalar that {@link #nextText} has come to, as it prints. */
  public byte[] text = Member.NO_BYTES;

  public int textFrom;
  public int textTo;

  public FieldReader(Draft draft, Branch collection) {
    this.draft = draft;
    this.collection = collection;
  }

  /** Returns whether a node counts as being there. */
  protected boolean shows(Node stored) {
    return true;
  }

  /** Returns when the members expire at the latest, by the lifetimes above them. */
  protected long collectionExpiresMillis() {
    return Node.NEVER;
  }

  /** Returns the name that users know the member by. */
  public byte[] name() {
    return storedName();
  }

  public final byte[] storedName() {
    return member != null ? member.name : requireNonNull(record).name();
  }

  /** Turns to the member that a walk has come to, and returns whether it is there. */
  @SuppressWarnings("ReferenceEquality") // Storing a reference costs the collector, even the same.
  public final boolean turnTo(RangeWalk walk) {
    LayerRecord next = walk.record;
    if (next == null || !Records.isPlain(next)) {
      return turnTo(walk.member());
    } else if (record != next) {
      record = next;
    }
    member = null;
    return true;
  }

  /** Turns to a member, and returns whether it is there. */
  public final boolean turnTo(@Nullable Member next) {
    member = next;
    return next instanceof Node stored ? shows(stored) : next != null;
  }

  public final Member member() {
    if (member == null) {
      member = requireNonNull(Records.read(record, storedName())).withOwnContent();
    }
    return member;
  }

  /** Returns the member's value if it lies whole in one small record, and else null. */
  public final @Nullable Value packedValue() {
    return member() instanceof Branch branch && branch.past == null && branch.isPacked()
        ? PackedMembers.unpack(branch)
        : null;
  }

  /** Turns to one of the member's fields, and returns whether the member has it. */
  public final boolean read(Field field) {
    hasGivenText = false;
    if (field.kind != Field.Kind.PATH) {
      return readFact(field.kind);
    } else if (member != null) {
      enter(member);
    } else {
      enter(requireNonNull(record));
    }
    for (int step = 0; step < field.depth(); step++) {
      boolean isThere =
          type == Value.Type.OBJECT
              ? enterMember(field.name(step))
              : type == Value.Type.LIST && enterItem(field.position(step));
      if (!isThere) {
        return false;
      }
    }
    return true;
  }

  private boolean readFact(Field.Kind kind) {
    if (kind == Field.Kind.NAME) {
      return be(Value.Type.STRING, Marks.stored(name(), null));
    } else if (kind == Field.Kind.BYTES) {
      return be(Value.Type.NUMBER, Long.toString(member().weight()).getBytes(US_ASCII));
    }
    Node dated = member() instanceof Node own ? own : collection;
    long millis =
        kind == Field.Kind.MODIFIED
            ? dated.stamped().modifiedMillis
            : Math.min(collectionExpiresMillis(), dated.deadlineMillis());
    return millis != Node.NEVER
        && be(Value.Type.STRING, Timestamps.formatFixed(millis).getBytes(US_ASCII));
  }

  private boolean be(Value.Type scalarType, byte[] content) {
    node = null;
    be(scalarType, content, 0, content.length);
    return true;
  }

  @SuppressWarnings("ReferenceEquality") // Storing a reference costs the collector, even the same.
  private void be(Value.Type newType, byte[] bytes, int start, int end) {
    type = newType;
    if (array != bytes) {
      array = bytes;
    }
    from = start;
    to = end;
    valueAt = -1;
  }

  private void enter(LayerRecord plain) {
    node = null;
    Value.Type stored = Records.typeOf(plain);
    be(stored == null ? type : stored, plain.array, plain.contentAt, plain.end);
    if (stored == null) {
      enterValue(from);
    }
  }

  private void enter(Member stored) {
    node = stored instanceof Node own ? own : null;
    if (node != null) {
      // Large content is a scalar's, and is read only if somebody asks for its text.
      be(node.type, node.array, node.from, node.from + node.length);
    } else {
      be(type, stored.large == null ? stored.array : stored.bytes(), 0, 0);
      enterValue(stored.large == null ? stored.from : 0);
    }
  }

  /** Makes the field the encoded value at a place. */
  private void enterValue(int at) {
    node = null;
    valueAt = at;
    type = Records.TYPES[array[at]];
    from = EncodedValues.pastLength(array, at + 1);
    to = EncodedValues.pastValue(array, at);
  }

  private boolean enterMember(byte[] name) {
    if (node instanceof Branch object && (!object.isPacked() || object.past != null)) {
      if (draft.find(object, name) instanceof Node found && shows(found)) {
        enter(found);
        return true;
      }
      return false;
    }
    byte[] bytes = array;
    for (int at = from; at < to; ) {
      int nameAt = EncodedValues.pastLength(bytes, at);
      int nameEnd = nameAt + EncodedValues.length(bytes, at);
      if (Names.equal(bytes, nameAt, nameEnd, name, 0, name.length)) {
        enterValue(nameEnd);
        return true;
      }
      at = EncodedValues.pastValue(bytes, nameEnd);
    }
    return false;
  }

  private boolean enterItem(long position) {
    if (position == Field.NO_POSITION) {
      return false;
    } else if (node instanceof Branch list && !list.isPacked()) {
      long fromFront = position < 0 ? position + list.size : position;
      if (fromFront < 0 || fromFront >= list.size) {
        return false;
      }
      long index = Holes.indexAt(draft, list, fromFront);
      enter(requireNonNull(draft.find(list, Items.name(index))));
      return true;
    }
    long left = position;
    for (int at = from; position < 0 && at < to; at = EncodedValues.pastValue(array, at)) {
      left++;
    }
    for (int at = from; left >= 0 && at < to; at = EncodedValues.pastValue(array, at)) {
      if (left-- == 0) {
        enterValue(at);
        return true;
      }
    }
    return false;
  }

  public final boolean isScalar() {
    return type.isScalar();
  }

  /** Moves to the field's scalar, or to the next scalar among its items. False if none is left. */
  public final boolean nextText() {
    boolean isFirst = !hasGivenText;
    hasGivenText = true;
    if (type == Value.Type.LIST) {
      return nextItemText(isFirst);
    } else if (!isFirst || type == Value.Type.OBJECT) {
      return false;
    } else if (node != null && node.large != null) {
      print(type, node.bytes(), 0, node.length);
    } else {
      print(type, array, from, to);
    }
    return true;
  }

  private boolean nextItemText(boolean isFirst) {
    if (node instanceof Branch list && !list.isPacked()) {
      items = isFirst ? draft.range(list, Items.name(list.head), RangeWalk.END, false) : items;
      while (requireNonNull(items).next()) {
        if (printIfScalar(items.member().bytes(), 0)) {
          return true;
        }
      }
      return false;
    }
    for (int at = isFirst ? from : nextAt; at < to; at = nextAt) {
      nextAt = EncodedValues.pastValue(array, at);
      if (printIfScalar(array, at)) {
        return true;
      }
    }
    return false;
  }

  private boolean printIfScalar(byte[] encoded, int at) {
    Value.Type itemType = Records.TYPES[encoded[at]];
    if (itemType.isScalar()) {
      int start = EncodedValues.pastLength(encoded, at + 1);
      print(itemType, encoded, start, start + EncodedValues.length(encoded, at + 1));
    }
    return itemType.isScalar();
  }

  @SuppressWarnings("ReferenceEquality") // Storing a reference costs the collector, even the same.
  private void print(Value.Type scalarType, byte[] stored, int start, int end) {
    if (scalarType == Value.Type.BYTES || (start < end && Marks.mayBeMarked(stored[start]))) {
      Value scalar = Packed.scalar(scalarType, Arrays.copyOfRange(stored, start, end));
      text =
          scalarType == Value.Type.BYTES
              ? JsonWriter.compact(Data.of(scalar))
              : Packed.content(scalar);
      textFrom = 0;
      textTo = text.length;
      return;
    } else if (text != stored) {
      text = stored;
    }
    textFrom = start;
    textTo = end;
  }

  /** Writes the key by which a field of the member sorts, and returns whether it is a scalar's. */
  public final boolean writeSortKey(Field field, Encoder out) {
    boolean hasScalar = read(field) && isScalar() && nextText();
    if (hasScalar) {
      SortKeys.write(text, textFrom, textTo, out);
    } else {
      out.u8(SortKeys.NONE);
    }
    return hasScalar;
  }

  /** Returns the field if it is a node, given that the member has been built. */
  protected final @Nullable Node fieldNode() {
    return node;
  }

  /** Returns a field that is no {@linkplain #fieldNode node}. */
  protected final Value fieldValue() {
    return valueAt < 0
        ? Packed.scalar(type, Arrays.copyOfRange(array, from, to))
        : Decoder.trusted(array, valueAt, to).value();
  }
}
