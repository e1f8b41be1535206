package dev.loam.cli.transfer;

import static java.util.Objects.requireNonNull;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.Session;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.NodeDescription;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.machine.Command;
import java.io.EOFException;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * Merges a file into a subtree. The whole file is checked first. What fits one commit is written as
 * one, and anything larger in parts. Those are kept from the check, or else read again.
 */
public final class Import {
  private static final int MOST_TAGS_NAMED = 5;

  private final Source source;
  private final @Nullable Format format;
  private final RowOptions options;
  private Destination destination;

  /** Null unless the file is read row by row. */
  private @Nullable RowImport rows;

  private final RepeatedNames repeats;
  private final Set<String> droppedTags = new LinkedHashSet<>();
  private @Nullable Function<Reader, YamlParser> yamlParser;
  private KeptParts kept = new KeptParts(0);
  private long markableCount;
  private volatile long keptPositionBytes = -1;

  private Import(
      Source source, @Nullable Format format, RowOptions options, Destination destination) {
    this.options = options;
    this.source = source;
    this.format = format;
    this.destination = destination;
    this.repeats = new RepeatedNames(source);
  }

  /** Reads the whole file, in the given format or else its own, and refuses a faulty one. */
  public static Import checked(
      Source source, @Nullable Format format, RowOptions options, Destination destination)
      throws IOException {
    return checked(source, format, options, destination, KeptParts.USUAL_ROOM_BYTES);
  }

  /** Does the same, given the heap in which parts may be kept from the check. */
  static Import checked(
      Source source,
      @Nullable Format format,
      RowOptions options,
      Destination destination,
      long roomBytes)
      throws IOException {
    Import checked = new Import(source, format, options, destination);
    try (RepeatedNames repeats = checked.repeats) {
      checked.check(roomBytes);
      if (!repeats.isEmpty()) {
        checked.check(roomBytes); // This second pass leaves the overridden members out.
      }
    }
    return checked;
  }

  private void check(long roomBytes) throws IOException {
    kept = new KeptParts(source.sizeBytes() > roomBytes ? 0 : roomBytes);
    explained(
        () -> {
          Format actual = source.format(format);
          if (actual.isDelimited() || options.saysAnything()) {
            rows = new RowImport(source, actual, options, destination);
            destination = rows.destination();
            rows.check(kept::add, kept::hasAll);
          } else {
            readValues(kept::add, kept::hasAll);
          }
        });
  }

  /** Returns the line of a table's header if text above it was taken for a title, and else 0. */
  public long lineAfterTitle() {
    return rows == null ? 0 : rows.lineAfterTitle();
  }

  /** Returns the first few YAML tags whose meaning the stored values do not keep. */
  public List<String> droppedTags() {
    return List.copyOf(droppedTags);
  }

  /** Returns how many strings start with {@code !} and yet are stored as plain text. */
  public long leftPlainCount() {
    return destination.makesReferences() ? 0 : rows == null ? markableCount : rows.markableCount();
  }

  private void noteDropped(String tag) {
    if (droppedTags.size() < MOST_TAGS_NAMED) {
      droppedTags.add(YamlScalars.shorthand(tag));
    }
  }

  /** Returns how far the writing has come in the file. Any thread may ask. */
  public long positionBytes() {
    return keptPositionBytes < 0 ? source.positionBytes() : keptPositionBytes;
  }

  public boolean isOneCommit() {
    return kept.fitOneCommit();
  }

  /** Returns the revision before the import if that took several commits, and else nothing. */
  public OptionalLong writeTo(Backend backend) throws IOException {
    if (isOneCommit() && commitWhole(backend)) {
      return OptionalLong.empty();
    }
    if (destination.mode() == Destination.Mode.GUARDED && holdsMembers(backend)) {
      if (kept.hasAll()) {
        kept.forEach(part -> dryRun(part, backend));
      } else {
        read(part -> dryRun(part, backend));
      }
    }
    long revisionBefore = backend.execute(new Reads.Revision());
    PartCommits commits = new PartCommits(backend, destination.mode());
    if (kept.hasAll()) {
      double fileBytesPerNode = (double) source.sizeBytes() / kept.nodes();
      kept.drainTo(
          part -> {
            commits.add(part);
            keptPositionBytes = (long) (fileBytesPerNode * commits.nodes());
          });
    } else {
      read(commits::add);
    }
    commits.finish();
    return commits.count() > 1 ? OptionalLong.of(revisionBefore) : OptionalLong.empty();
  }

  /**
   * Writes the file as one commit. Returns false if that is too large after all, as it can be
   * because a merge logs the full key of each change.
   */
  private boolean commitWhole(Backend backend) {
    List<Command<?>> writes = new ArrayList<>();
    kept.drainTo(part -> writes.addAll(part.writes()));
    try {
      backend.execute(new Composites.Batch(writes));
      return true;
    } catch (LoamException refusal) {
      if (refusal.kind() != LoamException.Kind.LIMIT) {
        throw refusal;
      }
      return false;
    }
  }

  private boolean holdsMembers(Backend backend) {
    return backend
        .execute(new Reads.Describe(destination.key(), Reads.Detail.METADATA))
        .map(NodeDescription::stat)
        .filter(stat -> stat.type() == Value.Type.OBJECT && stat.size() > 0)
        .isPresent();
  }

  /**
   * Tries a part's merges on a private copy, so that a refusal comes before anything is written.
   */
  private static void dryRun(Part part, Backend backend) {
    try (Session copy = backend.begin(Session.Mode.SHARED)) {
      copy.execute(new Composites.Batch(part.writes().stream().filter(Query::isMerge).toList()));
    }
  }

  private void read(Consumer<Part> parts) throws IOException {
    explained(
        () -> {
          if (rows == null) {
            readValues(parts, () -> true);
          } else {
            rows.read(parts);
          }
        });
  }

  private void readValues(Consumer<Part> parts, BooleanSupplier wantsParts) throws IOException {
    Partitioner partitioner = new Partitioner(destination, parts, wantsParts);
    parse(new DistinctMembers(repeats, partitioner));
    repeats.complete();
    partitioner.finish();
    markableCount = partitioner.markableCount();
  }

  private interface Pass {
    void run() throws IOException;
  }

  /** Makes a pass over the file, and names the file and the cause if that is refused. */
  private void explained(Pass pass) throws IOException {
    try {
      try {
        pass.run();
      } catch (UncheckedIOException e) {
        throw requireNonNull(e.getCause());
      }
    } catch (CharacterCodingException e) {
      throw refusal(
          "line "
              + source.firstLineThatIsNotUtf8()
              + ": the text is not UTF-8; save the file as that",
          e);
    } catch (ZipException | EOFException e) {
      throw refusal("its compressed data is damaged: " + e.getMessage(), e);
    } catch (LoamException e) {
      throw at("cannot import " + source.name(), e);
    }
  }

  private void parse(DistinctMembers sink) throws IOException {
    Format actual = source.format(format);
    try (Reader text = source.text()) {
      switch (actual) {
        case JSON -> new JsonInput(text, sink).readOne();
        case JSON_LINES -> readLines(new JsonInput(text, sink), sink);
        case CSV, TSV -> throw new IllegalStateException("a table is read by its rows");
        case YAML -> {
          yamlParser = yamlParser == null ? YamlParser.forFile(source) : yamlParser;
          new YamlInput(new YamlTokens(yamlParser.apply(text)), sink, this::noteDropped).read();
        }
      }
    } catch (YamlParser.Malformed e) {
      throw new LoamException(LoamException.Kind.INVALID, requireNonNull(e.getMessage()), e);
    }
  }

  /** The lines are the items of a list. The root cannot be one, so there each line is merged. */
  private void readLines(JsonInput input, DistinctMembers sink) throws IOException {
    if (!destination.key().isRoot()) {
      sink.beginList();
    }
    input.readLines();
    if (!destination.key().isRoot()) {
      sink.end();
    }
  }

  private LoamException refusal(String cause, IOException failure) {
    String message = "cannot import " + source.name() + ": " + cause;
    return new LoamException(LoamException.Kind.INVALID, message, failure);
  }

  /** Returns the error with its location, such as a line number, before its message. */
  static LoamException at(String place, LoamException refusal) {
    return new LoamException(refusal.kind(), place + ": " + refusal.getMessage(), refusal);
  }
}
