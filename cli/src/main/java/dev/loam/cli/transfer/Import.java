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
import dev.loam.internal.machine.WriteMemory;
import dev.loam.internal.value.Limits;
import java.io.EOFException;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * Merges a file into a subtree. The whole file is checked first. What fits one commit is kept from
 * that pass and written as one; anything larger is read again and written in parts.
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
  private final List<Part> kept = new ArrayList<>();
  private long bytes;
  private long nodes;
  private long markableCount;
  private boolean isKeptWhole = true;
  private CompletableFuture<Boolean> lastCommit = CompletableFuture.completedFuture(false);

  private Import(
      Source source, @Nullable Format format, RowOptions options, Destination destination) {
    this.options = options;
    this.source = source;
    this.format = format;
    this.destination = destination;
    this.repeats = new RepeatedNames(source);
  }

  /** Reads the whole file, in the given format or else its own, and refuses a faulty one. */
  public static Import checked(Source source, @Nullable Format format, Destination destination)
      throws IOException {
    return checked(source, format, RowOptions.NONE, destination);
  }

  /** Does the same, given what the user has said about the file's rows. */
  public static Import checked(
      Source source, @Nullable Format format, RowOptions options, Destination destination)
      throws IOException {
    Import checked = new Import(source, format, options, destination);
    try (RepeatedNames repeats = checked.repeats) {
      checked.check();
      if (!repeats.isEmpty()) {
        checked.check(); // This second pass leaves the overridden members out.
      }
    }
    return checked;
  }

  private void check() throws IOException {
    kept.clear();
    bytes = 0;
    nodes = 0;
    isKeptWhole = true;
    explained(
        () -> {
          Format actual = source.format(format);
          if (actual.isDelimited() || options.saysAnything()) {
            rows = new RowImport(source, actual, options, destination);
            destination = rows.destination();
            rows.check(this::keep, () -> isKeptWhole);
          } else {
            readValues(this::keep, () -> isKeptWhole);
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

  private void keep(Part part) {
    bytes += part.bytes();
    nodes += part.nodes();
    isKeptWhole =
        bytes <= Limits.COMMIT_BYTES
            && nodes <= Limits.VALUES
            && WriteMemory.toStore(nodes, bytes) <= Limits.WRITE_MEMORY_BYTES;
    if (isKeptWhole) {
      kept.add(part);
    } else {
      kept.clear();
    }
  }

  public void writeTo(Backend backend) throws IOException {
    if (isKeptWhole && commitWhole(backend)) {
      return;
    }
    if (destination.mode() == Destination.Mode.GUARDED && holdsMembers(backend)) {
      read(part -> dryRun(part, backend), destination);
    }
    try {
      Destination tried =
          new Destination(
              destination.key(), Destination.Mode.RECURSIVE, destination.makesReferences());
      read(part -> start(part, backend), tried);
      lastCommit.join();
    } catch (CompletionException failed) {
      if (failed.getCause() instanceof LoamException cause) {
        throw cause;
      }
      throw failed;
    }
  }

  /**
   * Writes the file as one commit. Returns false if that is too large after all, as it can be
   * because a merge logs the full key of each change.
   */
  private boolean commitWhole(Backend backend) {
    List<Command<?>> writes = new ArrayList<>();
    for (Part part : kept) {
      writes.addAll(part.writes());
    }
    kept.clear();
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

  /** One part is committed while the next is read, and none starts after a failure. */
  private void start(Part part, Backend backend) {
    boolean followsOthers = lastCommit.join();
    CompletableFuture<Boolean> commit = new CompletableFuture<>();
    lastCommit = commit;
    backend.submit(
        new Composites.Batch(part.writes()),
        (result, failure) -> {
          if (failure == null) {
            commit.complete(true);
          } else {
            commit.completeExceptionally(followsOthers ? partlyWritten(failure) : failure);
          }
        });
  }

  private LoamException partlyWritten(RuntimeException failure) {
    String remedy =
        destination.mode() == Destination.Mode.APPEND
            ? "running it again would add its first items twice"
            : "can be run again with -r";
    return new LoamException(
        LoamException.Kind.UNAVAILABLE,
        failure.getMessage() + "; the import is partly written, and " + remedy,
        failure);
  }

  private void read(Consumer<Part> parts, Destination ofLaterRows) throws IOException {
    explained(
        () -> {
          if (rows == null) {
            readValues(parts, () -> true);
          } else {
            rows.read(parts, ofLaterRows);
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
      throw refusal("line " + source.firstLineThatIsNotUtf8() + ": the text is not UTF-8", e);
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
