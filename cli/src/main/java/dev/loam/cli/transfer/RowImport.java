package dev.loam.cli.transfer;

import static java.util.Objects.requireNonNull;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.cli.tables.DelimitedRows;
import dev.loam.cli.tables.JsonRows;
import dev.loam.cli.tables.Layout;
import dev.loam.cli.tables.Rows;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;
import java.io.IOException;
import java.io.Reader;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns the rows of a file into parts, as a {@link Partitioner} does with any other value. A row is
 * never cut, and so needs none of its bookkeeping.
 */
final class RowImport {
  private static final byte[] NO_NAME = {};

  private final Source source;
  private final RowOptions options;
  private final Destination destination;
  private final @Nullable Layout layout;
  private long markableCount;

  RowImport(Source source, Format format, RowOptions options, Destination destination)
      throws IOException {
    if (format == Format.YAML) {
      throw LoamException.invalid("--key goes with csv, tsv, jsonl and a JSON list, not with yaml");
    } else if (!format.isDelimited() && (options.delimiter() != null || options.headerLine() > 0)) {
      throw LoamException.invalid(
          "--delimiter and --header-line go with csv and tsv; see --format");
    } else if (options.key() == null && destination.key().isRoot()) {
      throw LoamException.invalid(
          "the root cannot be a list of rows; give a path, or --key COLUMN");
    }
    this.source = source;

    this.options = options;
    // Rows with keys are merged, which adds them to those that are there.
    this.destination =
        options.key() != null && destination.mode() == Destination.Mode.APPEND
            ? new Destination(
                destination.key(), Destination.Mode.GUARDED, destination.makesReferences())
            : destination;
    char usual = format == Format.TSV ? '\t' : ',';
    this.layout =
        format.isDelimited()
            ? Layout.of(source::text, usual, options.delimiter(), options.headerLine())
            : null;
  }

  Destination destination() {
    return destination;
  }

  /** Returns the line of the header if text above it was taken for a title, and else 0. */
  long lineAfterTitle() {
    return layout != null && layout.hasTitle() ? layout.headerLine() : 0;
  }

  long markableCount() {
    return markableCount;
  }

  /** Refuses a faulty file. It makes parts only for as long as they are wanted. */
  void check(Consumer<Part> parts, BooleanSupplier wantsParts) throws IOException {
    try (RepeatedKeys keys = new RepeatedKeys(source)) {
      check(keys, new Batch(parts), wantsParts);
      if (keys.mayHaveRepeats()) {
        check(keys, new Batch(part -> {}), () -> false);
      }
    }
  }

  private void check(RepeatedKeys keys, Batch batch, BooleanSupplier wantsParts)
      throws IOException {
    int depth = Limits.DEPTH - destination.key().size() - 1;
    try (Reader text = source.text()) {
      Rows rows = rowsOf(text);
      while (rows.next()) {
        try {
          rows.checkLimits(depth);
          String key = rows.key();
          byte[] name = key == null ? null : checkedName(key);
          if (key != null && name != null) {
            keys.add(key, name, rows.line());
          }
          if (wantsParts.getAsBoolean()) {
            batch.add(name, rows.value());
          }
        } catch (LoamException refusal) {
          throw Import.at("line " + rows.line(), refusal);
        }
      }
    }
    batch.finish();
  }

  private byte[] checkedName(String key) {
    if (key.isBlank()) {
      throw LoamException.invalid(
          "the key " + Value.of(requireNonNull(options.key())) + " is empty; every row needs one");
    }
    byte[] name = Utf8.encode(key);
    Limits.checkName(name.length);
    return name;
  }

  /** Makes the parts of a file that has been checked. */
  void read(Consumer<Part> parts) throws IOException {
    Batch batch = new Batch(parts);
    try (Reader text = source.text()) {
      for (Rows rows = rowsOf(text); rows.next(); ) {
        String key = rows.key();
        batch.add(key == null ? null : Utf8.encode(key), rows.value());
      }
    }
    batch.finish();
  }

  private Rows rowsOf(Reader text) throws IOException {
    return layout == null
        ? new JsonRows(text, requireNonNull(options.key()))
        : new DelimitedRows(text, layout, options.key());
  }

  /** The rows of the next part. */
  private final class Batch {
    private final Consumer<Part> parts;
    private final Children rows = new Children();
    private final long keyBytes = Packed.size(destination.key().toValue());
    private long bytes;
    private long nodes;
    private long markable;
    private boolean isFirst = true;

    Batch(Consumer<Part> parts) {
      this.parts = parts;
    }

    void add(byte @Nullable [] name, Value value) {
      long rowBytes = Packed.size(value) + (name == null ? 0L : name.length);
      long rowNodes = Packed.valueCount(value);
      // Merging a row into one that is there names each of its members by the whole key.
      if (bytes + rowBytes + (nodes + rowNodes) * keyBytes > Partitioner.PART_BYTES
          || nodes + rowNodes > Partitioner.PART_NODES) {
        cut();
      }
      rows.add(name == null ? NO_NAME : name, value);
      bytes += rowBytes;
      nodes += rowNodes;
      markable += countMarkable(value);
    }

    void finish() {
      if (isFirst && rows.isEmpty()) {
        parts.accept(new Part(List.of(destination.write(take())), 0, 1, 0));
      }
      cut();
      markableCount = Math.max(markableCount, markable);
    }

    private void cut() {
      if (rows.isEmpty()) {
        return;
      }
      // The first piece of a list replaces what was stored, and the others are added to it.
      Command<?> write =
          isFirst || options.key() != null
              ? destination.write(take())
              : destination.append(destination.key(), take());
      parts.accept(new Part(List.of(write), bytes, nodes, nodes * keyBytes));
      isFirst = false;
      bytes = 0;
      nodes = 0;
    }

    private Value take() {
      return options.key() == null ? rows.takeList() : rows.takeObject();
    }
  }

  private static long countMarkable(Value value) {
    if (!Packed.hasMarkable(value)) {
      return 0;
    }
    long count = value.type().isScalar() ? 1 : 0;
    for (Value child : Packed.children(value)) {
      count += countMarkable(child);
    }
    return count;
  }
}
