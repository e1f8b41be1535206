package dev.loam.internal.value.fields;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.codec.Utf8;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A place inside a member, such as {@code owner.city} or {@code tags.0}, or a fact about the
 * member, such as {@code :modified}. A backslash makes the next character part of a name.
 */
public final class Field {
  /** What {@link #position} gives for a step that cannot name a list's item. */
  public static final long NO_POSITION = Long.MIN_VALUE;

  private static final int LONGEST_CHARACTERS = 1024;
  private static final int MOST_POSITION_DIGITS = 18;

  /** The characters that mean something in a field, a test or a list of fields. */
  private static final String SPECIAL = "\\.,:=!<>~";

  /** What a field stands for. */
  public enum Kind {
    /** A value inside the member or, with no steps, the member's own. */
    PATH,
    NAME,
    MODIFIED,
    EXPIRES,
    BYTES
  }

  public final Kind kind;
  private final List<String> names;
  private final byte[][] steps;
  private final long[] positions;
  private final String text;

  private Field(Kind kind, List<String> names, String text) {
    this.kind = kind;
    this.names = names;
    this.text = text;
    this.steps = new byte[names.size()][];
    this.positions = new long[names.size()];
    for (int i = 0; i < steps.length; i++) {
      steps[i] = Utf8.encode(names.get(i));
      positions[i] = positionOf(names.get(i));
    }
  }

  /** Returns the field that a text spells, and refuses a malformed one. */
  public static Field parse(String text) {
    if (text.length() > LONGEST_CHARACTERS) {
      throw new LoamException(
          LoamException.Kind.LIMIT, "a field is past the limit of 1,024 characters");
    } else if (text.startsWith(":")) {
      return new Field(kindOf(text), List.of(), text);
    }
    return new Field(Kind.PATH, text.equals(".") ? List.of() : namesIn(text), text);
  }

  private static Kind kindOf(String text) {
    return switch (text) {
      case ":name" -> Kind.NAME;
      case ":modified" -> Kind.MODIFIED;
      case ":expires" -> Kind.EXPIRES;
      case ":bytes" -> Kind.BYTES;
      default ->
          throw malformed(
              text, "write :name, :modified, :expires or :bytes, or \\: for a name with a colon");
    };
  }

  private static List<String> namesIn(String text) {
    List<String> names = new ArrayList<>();
    for (String step : split(text, '.')) {
      if (step.isEmpty()) {
        throw malformed(text, "it has an empty name; write . for the member's own value");
      }
      StringBuilder name = new StringBuilder();
      for (int at = 0; at < step.length(); at++) {
        if (step.charAt(at) == '\\' && ++at == step.length()) {
          throw malformed(text, "it ends in a backslash; write \\\\ for one in a name");
        }
        name.append(step.charAt(at));
      }
      names.add(name.toString());
    }
    return names;
  }

  /** Splits a text at each separator that no backslash stands before. The backslashes stay. */
  public static List<String> split(String text, char separator) {
    List<String> parts = new ArrayList<>();
    int start = 0;
    for (int at = 0; at < text.length(); at++) {
      if (text.charAt(at) == '\\') {
        at++;
      } else if (text.charAt(at) == separator) {
        parts.add(text.substring(start, at));
        start = at + 1;
      }
    }
    parts.add(text.substring(start));
    return parts;
  }

  /** Returns the step that stands for exactly this name. */
  public static String escaped(String name) {
    StringBuilder step = new StringBuilder();
    for (int at = 0; at < name.length(); at++) {
      char character = name.charAt(at);
      boolean isOuterSpace = character == ' ' && (at == 0 || at == name.length() - 1);
      step.append(isOuterSpace || SPECIAL.indexOf(character) >= 0 ? "\\" : "").append(character);
    }
    return step.toString();
  }

  /** Returns the integer that a name spells in its shortest form, or {@link #NO_POSITION}. */
  public static long positionOf(String name) {
    int start = name.startsWith("-") ? 1 : 0;
    int digits = name.length() - start;
    boolean isInteger =
        digits > 0
            && digits <= MOST_POSITION_DIGITS
            && (name.charAt(start) != '0' || name.length() == 1);
    for (int at = start; isInteger && at < name.length(); at++) {
      isInteger = name.charAt(at) >= '0' && name.charAt(at) <= '9';
    }
    return isInteger ? Long.parseLong(name) : NO_POSITION;
  }

  private static LoamException malformed(String text, String cause) {
    return LoamException.invalid(Value.of(text) + " is no field: " + cause);
  }

  /** Returns the number of steps from the member to the field. */
  public int depth() {
    return steps.length;
  }

  /** Returns the name that a step takes in an object. */
  public byte[] name(int step) {
    return steps[step];
  }

  /** Returns the item that a step takes in a list. A negative position counts from the end. */
  public long position(int step) {
    return positions[step];
  }

  /** Two fields are equal if they stand for the same, however they are spelled. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Field field && kind == field.kind && names.equals(field.names);
  }

  @Override
  public int hashCode() {
    return names.hashCode();
  }

  /** Returns the field as it was written. */
  @Override
  public String toString() {
    return text;
  }
}
