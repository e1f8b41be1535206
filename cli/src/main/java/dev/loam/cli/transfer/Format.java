package dev.loam.cli.transfer;

import dev.loam.LoamException;
import dev.loam.Value;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The kinds of file that can be imported. */
public enum Format {
  JSON,
  JSON_LINES,
  YAML,
  CSV,
  TSV;

  boolean isDelimited() {
    return this == CSV || this == TSV;
  }

  /** Returns the format that the user has named. */
  public static Format named(String name) {
    Format format = ofExtension(name);
    if (format == null) {
      throw LoamException.invalid(
          Value.of(name) + " is no format; write json, jsonl, yaml, csv or tsv");
    }
    return format;
  }

  /** Returns the format that a file's extension implies, or null. */
  static @Nullable Format ofFile(String name) {
    String plain = name.endsWith(".gz") ? name.substring(0, name.length() - 3) : name;
    int dot = plain.lastIndexOf('.');
    return dot < 0 ? null : ofExtension(plain.substring(dot + 1));
  }

  private static @Nullable Format ofExtension(String extension) {
    return switch (extension.toLowerCase(Locale.ROOT)) {
      case "json", "jsonc" -> JSON;
      case "jsonl", "ndjson" -> JSON_LINES;
      case "yaml", "yml" -> YAML;
      case "csv" -> CSV;
      case "tsv", "tab" -> TSV;
      default -> null;
    };
  }
}
