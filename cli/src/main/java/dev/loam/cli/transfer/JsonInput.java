package dev.loam.cli.transfer;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.cli.transfer.RepeatedNames.Spelling;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.json.BytesNotation;
import dev.loam.internal.value.json.JsonReader;
import java.io.IOException;
import java.io.Reader;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.exc.StreamConstraintsException;

/** Parses JSON, which may have comments and trailing commas, and streams its values to a sink. */
final class JsonInput {
  private final JsonParser parser;
  private final DistinctMembers sink;
  private int firstLineOfValue;

  JsonInput(Reader text, DistinctMembers sink) {
    this.parser = JsonReader.lenientParser(text);
    this.sink = sink;
  }

  /** Reads a text that is exactly one value. */
  void readOne() throws IOException {
    if (!readNext()) {
      throw LoamException.invalid("it holds no JSON");
    }
    try {
      if (parser.nextToken() != null) {
        throw located(
            LoamException.invalid("more follows the value; for JSON Lines add --format jsonl"));
      }
    } catch (JacksonException e) {
      throw refusal(e);
    }
  }

  /** Reads a text of one or more values. */
  void readLines() throws IOException {
    if (!readNext()) {
      throw LoamException.invalid("it holds no JSON");
    }
    boolean isListOverLines =
        parser.currentToken() == JsonToken.END_ARRAY
            && parser.currentTokenLocation().getLineNr() > firstLineOfValue;
    if (!readNext() && isListOverLines) {
      // Taken for one line, it would be stored as a list inside a list.
      throw LoamException.invalid("it is one JSON list, not JSON Lines; add --format json");
    }
    while (readNext()) {
      // The sink has taken the value.
    }
  }

  /** Reads another value, and returns whether there was one. */
  private boolean readNext() throws IOException {
    try {
      if (parser.nextToken() == null) {
        return false;
      }
      firstLineOfValue = parser.currentTokenLocation().getLineNr();
      value();
      return true;
    } catch (JacksonException e) {
      throw refusal(e);
    } catch (LoamException e) {
      throw located(e);
    }
  }

  private LoamException refusal(JacksonException failure) throws IOException {
    if (failure instanceof JacksonIOException && failure.getCause() instanceof IOException cause) {
      throw cause;
    }
    LoamException refusal = JsonReader.refusal(failure);
    return failure instanceof StreamConstraintsException ? located(refusal) : refusal;
  }

  private LoamException located(LoamException refusal) {
    return Import.at("line " + parser.currentLocation().getLineNr(), refusal);
  }

  private void value() {
    if (parser.currentToken() == JsonToken.START_OBJECT) {
      object();
    } else if (parser.currentToken() == JsonToken.START_ARRAY) {
      sink.beginList();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        value();
      }
      sink.end();
    } else {
      sink.scalar(JsonReader.read(parser));
    }
  }

  /**
   * Reads an object. It looks ahead, because an object is the notation for bytes only if it ends
   * after its first name.
   */
  private void object() {
    String name = nextMember();
    if (name != null && parser.currentToken().isScalarValue() && name.startsWith("$")) {
      String firstName = name;
      Value first;
      do {
        first = Value.object(Map.of(firstName, JsonReader.read(parser)));
        name = nextMember();
      } while (firstName.equals(name) && parser.currentToken().isScalarValue());
      first = name == null ? BytesNotation.resolve(first) : first;
      if (first.type() == Value.Type.BYTES) {
        sink.scalar(first);
        return;
      }
      sink.beginObject();
      sink.name(first.asMap().keySet().iterator().next(), Spelling.QUOTED);
      sink.scalar(Packed.children(first)[0]);
    } else {
      sink.beginObject();
    }
    while (name != null) {
      sink.name(name, Spelling.QUOTED);
      value();
      name = nextMember();
    }
    sink.end();
  }

  /** Moves to the value of the next member and returns its name, or null at the object's end. */
  private @Nullable String nextMember() {
    String name = parser.nextName();
    if (name != null) {
      parser.nextToken();
    }
    return name;
  }
}
