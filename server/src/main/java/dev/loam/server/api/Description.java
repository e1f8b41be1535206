package dev.loam.server.api;

import static java.util.Objects.requireNonNull;

import dev.loam.Value;
import dev.loam.internal.value.json.JsonReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The OpenAPI document. Each group of routes describes itself in a file of its own. */
public final class Description {
  private static final List<String> PARTS =
      List.of("base", "cluster", "console", "locks", "queues", "tokens", "topics", "wire");

  private Description() {}

  /** Returns the whole document. */
  public static Value document() {
    return PARTS.stream().map(Description::part).reduce(Description::merge).orElseThrow();
  }

  /** Returns the version of the server. */
  public static String version() {
    return part("base").fetch("info").fetch("version").asString();
  }

  private static Value part(String name) {
    try (InputStream in = Description.class.getResourceAsStream("/openapi/" + name + ".json")) {
      return JsonReader.parse(requireNonNull(in, name).readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Value merge(Value first, Value second) {
    Map<String, Value> members = new HashMap<>(first.asMap());
    second.asMap().forEach((name, member) -> members.merge(name, member, Description::merge));
    return Value.object(members);
  }
}
