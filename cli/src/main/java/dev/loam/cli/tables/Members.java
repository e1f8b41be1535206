package dev.loam.cli.tables;

import dev.loam.Value;
import dev.loam.internal.value.json.JsonReader;
import java.io.Reader;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** A walk over what a {@link RowsQuery} has printed, which holds one member at a time. */
public final class Members {
  private final JsonParser parser;
  private final boolean isMissing;
  private final boolean hasNames;
  private String name = "";
  private Value value = Value.NULL;

  public Members(Reader printed) {
    parser = JsonReader.lenientParser(printed);
    JsonToken first = parser.nextToken();
    isMissing = first == null;
    hasNames = first == JsonToken.VALUE_TRUE;
    parser.nextToken();
  }

  /** Returns whether the key held nothing at all. */
  public boolean isMissing() {
    return isMissing;
  }

  /** Returns whether they are an object's members, and not a list's items. */
  boolean hasNames() {
    return hasNames;
  }

  boolean next() {
    if (parser.nextToken() != JsonToken.START_OBJECT) {
      return false;
    }
    parser.nextValue();
    name = parser.getString();
    parser.nextValue();
    value = JsonReader.read(parser);
    parser.nextToken();
    return true;
  }

  String name() {
    return name;
  }

  Value value() {
    return value;
  }
}
