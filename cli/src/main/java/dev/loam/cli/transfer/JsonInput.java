package dev.loam.cli.transfer;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.cli.tables.FlatObjects;
import dev.loam.cli.transfer.RepeatedNames.Spelling;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.json.BytesNotation;
import dev.loam.internal.value.json.JsonReader;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.exc.StreamConstraintsException;

/** Parses JSON, which may have comments and trailing commas, and streams its values to a sink. */
final class JsonInput {
  private final JsonParser parser;
  private final DistinctMembers sink;

  /** Objects at one depth tend to have the same names. */
  private final List<FlatObjects> flatByDepth = new ArrayList<>();

  private int depth;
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

  private void object() {
    if (depth == flatByDepth.size()) {
      flatByDepth.add(new FlatObjects(parser));
    }
    FlatObjects flat = flatByDepth.get(depth);
    Value whole = flat.read();
    if (whole != null) {
      sink.flatObject(whole, flat.count());
    } else {
      depth++;
      restOfObject(flat);
      depth--;
    }
  }

  /** It looks ahead, because an object is the notation for bytes only if it has just one name. */
  private void restOfObject(FlatObjects begun) {
    String name = begun.stoppedAt();
    if (begun.count() == 0
        && name != null
        && parser.currentToken().isScalarValue()
        && name.startsWith("$")) {
      String firstName = name;
      Value first;
      do {
        first = Value.object(Map.of(firstName, JsonReader.read(parser)));
        name = FlatObjects.nextMemberOf(parser);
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
      for (int i = 0; i < begun.count(); i++) {
        sink.name(begun.name(i), Spelling.QUOTED);
        sink.scalar(begun.value(i));
      }
    }
    while (name != null) {
      sink.name(name, Spelling.QUOTED);
      value();
      name = FlatObjects.nextMemberOf(parser);
    }
    sink.end();
  }
}
