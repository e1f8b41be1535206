package dev.loam.cli.tables;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.ItemPath;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;
import dev.loam.internal.value.fields.Cells;
import dev.loam.internal.value.json.BytesNotation;
import dev.loam.internal.value.json.JsonReader;
import java.io.IOException;
import java.io.Reader;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.JacksonIOException;

/** The objects of JSON Lines, or of one JSON list, each with the field that is its key. */
public final class JsonRows implements Rows {
  private final JsonParser parser;
  private final FlatObjects flat;
  private final String keyField;
  private boolean hasBegun;
  private boolean isInList;
  private long line;
  private Value row = Value.NULL;

  public JsonRows(Reader text, String keyField) {
    this.parser = JsonReader.lenientParser(text);
    this.flat = new FlatObjects(parser);
    this.keyField = keyField;
  }

  @Override
  public boolean next() throws IOException {
    try {
      JsonToken token = parser.nextToken();
      if (token == (isInList ? JsonToken.END_ARRAY : JsonToken.START_ARRAY)
          && (isInList || !hasBegun)) {
        isInList = !isInList;
        hasBegun = true;
        return next();
      } else if (token == null && !hasBegun) {
        throw LoamException.invalid("it holds no JSON");
      } else if (token == null) {
        return false;
      }
      hasBegun = true;
      line = parser.currentTokenLocation().getLineNr();
      row = token == JsonToken.START_OBJECT ? object() : JsonReader.read(parser);
      return true;
    } catch (JacksonException e) {
      if (e instanceof JacksonIOException && e.getCause() instanceof IOException cause) {
        throw cause;
      }
      throw JsonReader.refusal(e);
    }
  }

  private Value object() {
    Value whole = flat.read();
    if (whole != null) {
      return whole;
    }
    SortedMap<byte[], Value> members = Packed.newMembers();
    for (int i = 0; i < flat.count(); i++) {
      members.put(Utf8.encode(flat.name(i)), flat.value(i));
    }
    for (String name = flat.stoppedAt(); name != null; name = FlatObjects.nextMemberOf(parser)) {
      members.put(Utf8.encode(name), JsonReader.read(parser));
    }
    return BytesNotation.resolve(Packed.object(members));
  }

  /** Returns the row's member that is named like the key, without decoding a flat row. */
  private Optional<Value> keyMember() {
    for (int i = 0; Packed.encodedCount(row) > 0 && i < flat.count(); i++) {
      if (flat.name(i).equals(keyField)) {
        return Optional.of(flat.value(i));
      }
    }
    return row.get(keyField);
  }

  @Override
  public long line() {
    return line;
  }

  @Override
  public String key() {
    if (row.type() != Value.Type.OBJECT) {
      throw LoamException.invalid("--key needs objects, and this is " + row.type().phrase());
    }
    Value key = keyMember().orElseGet(this::atPath);
    if (key.type() != Value.Type.STRING && key.type() != Value.Type.NUMBER) {
      throw LoamException.invalid(
          "the field " + Value.of(keyField) + " is no string or number; every row needs a key");
    }
    return Cells.text(key);
  }

  private Value atPath() {
    Key path = Key.of(keyField.split("\\.", -1));
    Value part = row;
    for (int level = 0; level < path.size() && part != null; level++) {
      part = ItemPath.child(part, path, level);
    }
    return part == null ? Value.NULL : part;
  }

  @Override
  public Value value() {
    if (!keyField.equals(Cells.NAME)) {
      return row;
    }
    // These are the lines of an export, whose names are no part of the records.
    Map<String, Value> members = new HashMap<>();
    row.asMap().forEach((column, value) -> members.put(Cells.memberOf(column), value));
    if (row.get("\\" + Cells.NAME).isEmpty()) {
      members.remove(Cells.NAME);
    } else {
      members.put(Cells.NAME, row.fetch("\\" + Cells.NAME));
    }
    boolean isOwnValue = row.asMap().size() == 2 && row.get(Cells.OWN_VALUE).isPresent();
    return isOwnValue ? row.fetch(Cells.OWN_VALUE) : Value.object(members);
  }

  @Override
  public void checkLimits(int depth) {
    checkLimits(row, depth);
  }

  static void checkLimits(Value row, int depth) {
    Limits.checkDepth(Limits.DEPTH - depth + Packed.depth(row));
    Limits.checkCommit(Packed.size(row) + (long) Limits.NAME_BYTES);
    Limits.checkValues(Packed.valueCount(row));
    Limits.checkParts(row);
  }
}
