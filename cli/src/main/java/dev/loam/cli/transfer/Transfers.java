package dev.loam.cli.transfer;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.cli.environment.Progress;
import dev.loam.cli.environment.StoreLocation;
import dev.loam.cli.environment.Streams;
import dev.loam.cli.tables.Members;
import dev.loam.cli.tables.TableWriter;
import dev.loam.cli.tables.Variables;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.query.Option;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.commands.query.RowsQuery;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.config.Configuration;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;

/** {@code --import} and {@code --export}, with their progress. */
public record Transfers(QueryLine line, StoreLocation location, Streams streams) {
  public void importFile(Path temporaryDirectory) throws IOException {
    String file = line.arguments().operands().get(0);
    Destination destination = new Destination(line.key(), mode(), makesReferences());
    String formatName = line.arguments().value("--format", "a format");
    Format format = formatName == null ? null : Format.named(formatName);
    RowOptions options = RowOptions.of(line.arguments());
    Import checked;
    OptionalLong revisionBefore;
    try (Source source = Source.open(file, streams.in(), temporaryDirectory);
        Progress progress = Progress.on(streams)) {
      progress.begin("checking", source::positionBytes, source.sizeBytes());
      checked = Import.checked(source, format, options, destination);
      progress.begin("importing", checked::positionBytes, source.sizeBytes());
      try (Backend backend = checked.isOneCommit() ? location.open() : location.openToLoad()) {
        revisionBefore = checked.writeTo(backend);
      }
    }
    if (revisionBefore.isPresent()) {
      streams.warn(
          "the import took several commits, and --undo takes back only the last; to take back all,"
              + " use -r and --revert "
              + revisionBefore.getAsLong()
              + (line.key().isRoot() ? " on each top-level key of the file" : " on " + line.key()));
    }
    if (checked.lineAfterTitle() > 0) {
      streams.warn(
          "took line "
              + checked.lineAfterTitle()
              + " for the header, and skipped the text above it; see --header-line");
    }
    if (checked.leftPlainCount() > 0) {
      streams.warn(
          "strings that start with ! and were left as plain text: "
              + checked.leftPlainCount()
              + "; --import FILE --references makes them references");
    }
    List<String> droppedTags = checked.droppedTags();
    if (!droppedTags.isEmpty()) {
      streams.warn(
          "dropped YAML tags such as "
              + String.join(", ", droppedTags)
              + ", and stored what they marked as plain data");
    }
  }

  /** Apocrypha's own files hold references, and its listener's subtree is where they go. */
  private boolean makesReferences() {
    return line.arguments().has("--references") || line.key().startsWith(Key.of("apocrypha"));
  }

  private Destination.Mode mode() {
    if (line.arguments().has("--append")) {
      return Destination.Mode.APPEND;
    }
    return line.has(Option.RECURSIVE) ? Destination.Mode.RECURSIVE : Destination.Mode.GUARDED;
  }

  public void export(Configuration configuration) throws IOException {
    String format = RowsQuery.format(line);
    if (format == null) {
      exportValue();
      return;
    }
    try (RowSpool spool = new RowSpool(configuration.temporaryDirectory())) {
      Members members = read(spool);
      TableWriter table = new TableWriter(RowsQuery.fields(line), streams.out());
      if (format.equals("env")) {
        Variables.write(Variables.of(line.key(), members), streams.out());
      } else if (format.equals("jsonl")) {
        table.writeLines(members);
      } else if (!members.isMissing()) {
        List<String> columns = table.columns(members);
        table.writeDelimited(spool.members(), columns, format.equals("tsv") ? '\t' : ',');
      }
    }
  }

  /** Returns the scalars of the object at the path. A command must not run without them. */
  public Map<String, String> variables(Configuration configuration) throws IOException {
    try (RowSpool spool = new RowSpool(configuration.temporaryDirectory())) {
      Members members = read(spool);
      if (members.isMissing()) {
        throw new LoamException(
            LoamException.Kind.MISSING, line.key() + " is missing, so the command was not run");
      }
      return Variables.of(line.key(), members);
    }
  }

  private Members read(RowSpool spool) throws IOException {
    try (Backend backend = location.openBriefly();
        Progress progress = Progress.on(streams)) {
      progress.begin("exporting");
      spool.fill(backend, line);
    }
    return spool.members();
  }

  private void exportValue() throws IOException {
    Counting out = new Counting(streams.out());
    // On the same terminal, progress would only get in the way of the data.
    try (Backend backend = location.openBriefly();
        Progress progress = streams.isTerminal(1) ? Progress.none() : Progress.on(streams)) {
      progress.begin("exporting", out.countBytes::get, 0);
      if (!line.arguments().operands().equals(List.of("yaml"))) {
        backend.print(Query.of(line, line.values(streams.in())), out);
        return;
      }
      backend.print(Query.at(line, new Reads.ExportYaml(line.key())), out);
      if (out.countBytes.get() == 0 && line.has(Option.STRICT)) {
        throw new LoamException(LoamException.Kind.MISSING, line.key() + " is missing");
      }
    }
  }

  private static final class Counting extends FilterOutputStream {
    final AtomicLong countBytes = new AtomicLong();

    Counting(OutputStream out) {
      super(out);
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
      out.write(bytes, from, length);
      countBytes.addAndGet(length);
    }
  }
}
