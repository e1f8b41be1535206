package dev.loam.cli.tables;

import dev.loam.Value;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Marks;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;
import dev.loam.internal.value.json.JsonReader;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.io.SerializedString;

/**
 * Reads small objects of scalars, which most large files consist of, straight into {@linkplain
 * Packed#encoded their encoding}. Each likely has the names of the one before, so those are only
 * compared. At anything out of the ordinary it stops, and its caller goes on from there.
 */
public final class FlatObjects {
  private static final int MOST_MEMBERS = FlatObjectBuilder.MOST_MEMBERS;

  private final JsonParser parser;

  /** The names in the order of the file, of this object and then of earlier ones. */
  private final SerializedString[] names = new SerializedString[MOST_MEMBERS + 1];

  private final byte[][] utf8Names = new byte[MOST_MEMBERS + 1][];
  private int knownNames;

  /** The members in the order of their names. It is empty unless it is true of the known names. */
  private int[] order = {};

  private final Value.Type[] types = new Value.Type[MOST_MEMBERS];

  /** The members' contents, and where each starts. */
  private final byte[] contents = new byte[Packed.MOST_ENCODED_BYTES];

  private final int[] starts = new int[MOST_MEMBERS + 1];
  private final FlatObjectBuilder builder = new FlatObjectBuilder();
  private int count;
  private boolean hasEnded;

  public FlatObjects(JsonParser parser) {
    this.parser = parser;
  }

  /**
   * Reads the object that starts at the parser's token. It returns null if it has stopped after the
   * first {@link #count} members.
   */
  public @Nullable Value read() {
    int nameBytes = 0;
    for (count = 0; nextMember(); count++) {
      nameBytes += utf8Names[count].length;
      if (count == MOST_MEMBERS
          || (count == 0 && names[0].getValue().startsWith("$"))
          || !takeScalar(Packed.MOST_ENCODED_BYTES - nameBytes - starts[count])) {
        return null;
      }
    }
    return order.length == count || sortNames() ? encoded() : null;
  }

  public int count() {
    return count;
  }

  public String name(int member) {
    return names[member].getValue();
  }

  public Value value(int member) {
    return Packed.scalar(
        types[member], Arrays.copyOfRange(contents, starts[member], starts[member + 1]));
  }

  /** Returns the name of the value at which the parser has stopped, or null at the object's end. */
  public @Nullable String stoppedAt() {
    return hasEnded ? null : name(count);
  }

  /**
   * Moves a parser to its next member's value and returns the name, or null at the object's end.
   */
  public static @Nullable String nextMemberOf(JsonParser parser) {
    String name = parser.nextName();
    if (name != null) {
      parser.nextToken();
    }
    return name;
  }

  private boolean nextMember() {
    boolean isKnown = count < knownNames && parser.nextName(names[count]);
    if (count >= knownNames) {
      parser.nextToken();
    }
    hasEnded = parser.currentToken() == JsonToken.END_OBJECT;
    if (hasEnded) {
      return false;
    } else if (!isKnown) {
      names[count] = new SerializedString(parser.currentName());
      utf8Names[count] = Utf8.encode(name(count));
      knownNames = Math.max(knownNames, count + 1);
      order = count < order.length ? new int[0] : order;
    }
    parser.nextToken();
    return true;
  }

  /** Returns false for what is no scalar, could be a reference, or has more characters than fit. */
  private boolean takeScalar(int room) {
    JsonToken token = parser.currentToken();
    if (!token.isScalarValue() || parser.getStringLength() > room) {
      return false;
    } else if (takeAscii(token)) {
      return true;
    }
    Value scalar = JsonReader.read(parser);
    byte[] content = Packed.bytes(scalar);
    if (Packed.hasMarkable(scalar) || content.length > room) {
      return false;
    }
    System.arraycopy(content, 0, contents, starts[count], content.length);
    types[count] = scalar.type();
    starts[count + 1] = starts[count] + content.length;
    return true;
  }

  /** Takes a string or a number that is stored just as it is spelled. */
  private boolean takeAscii(JsonToken token) {
    boolean isString = token == JsonToken.VALUE_STRING;
    int length = parser.getStringLength();
    if (!isString && !(token.isNumeric() && length <= Limits.NUMBER_DIGITS)) {
      return false;
    }
    char[] text = parser.getStringCharacters();
    int from = parser.getStringOffset();
    int start = starts[count];
    int bits = 0;
    for (int i = 0; i < length; i++) {
      bits |= text[from + i];
      contents[start + i] = (byte) text[from + i];
    }
    types[count] = isString ? Value.Type.STRING : Value.Type.NUMBER;
    starts[count + 1] = start + length;
    return bits < 0x80 && (length == 0 || !Marks.mayBeMarked(contents[start]));
  }

  /** Returns false if a name stands twice. */
  private boolean sortNames() {
    int[] sorted = new int[count];
    for (int member = 0; member < count; member++) {
      int place = member;
      for (; place > 0; place--) {
        int comparison = Arrays.compareUnsigned(utf8Names[sorted[place - 1]], utf8Names[member]);
        if (comparison == 0) {
          return false;
        } else if (comparison < 0) {
          break;
        }
        sorted[place] = sorted[place - 1];
      }
      sorted[place] = member;
    }
    order = sorted;
    return true;
  }

  private Value encoded() {
    builder.begin(count);
    for (int member : order) {
      int length = starts[member + 1] - starts[member];
      builder.add(utf8Names[member], types[member], contents, starts[member], length);
    }
    return builder.build();
  }
}
