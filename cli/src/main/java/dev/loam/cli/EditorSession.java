package dev.loam.cli;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.cli.verbs.Foreground;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.query.Option;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.commands.tree.NodeDescription;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.config.Configuration;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.json.Data;
import dev.loam.internal.value.json.JsonReader;
import dev.loam.internal.value.json.JsonWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Edits a subtree as JSON in the user's editor, and saves it only if nobody else changed it. */
record EditorSession(Backend backend, QueryLine line, Map<String, String> environment) {
  private static final int INDENT = 4;

  void edit() throws IOException, InterruptedException {
    Key key = line.key();
    NodeDescription found =
        backend.execute(new Reads.Describe(key, Reads.Detail.VALUE)).orElse(null);
    Value before = found == null ? Value.object(Map.of()) : found.toEntry().value();
    long revision = found == null ? Reads.Check.ABSENT : found.stat().revision();
    Path directory = new Configuration(environment).temporaryDirectory();
    Path file = Configuration.createTemporaryFile(directory, ".json");
    try (OutputStream out = Files.newOutputStream(file)) {
      JsonWriter.write(Data.of(before), INDENT, out);
      out.write('\n');
    }
    int status = runEditor(file);
    if (status != 0) {
      Files.deleteIfExists(file);
      throw LoamException.invalid("the editor exited with " + status + ", so nothing was saved");
    }
    try {
      Limits.checkCommit(Files.size(file));
      Value after = JsonReader.parse(Files.readAllBytes(file));
      if (!after.equals(before)) {
        Query save = Query.revise(key, after, revision);
        backend.execute(line.has(Option.RECURSIVE) ? save : save.guarded());
      }
    } catch (LoamException refusal) {
      String message = refusal.getMessage() + "; your text is kept in " + file;
      throw new LoamException(refusal.kind(), message, refusal);
    }
    Files.delete(file);
  }

  /** The editor is a command line, as git takes it, so that {@code code --wait} works. */
  private int runEditor(Path file) throws IOException, InterruptedException {
    String script = "eval \"exec ${EDITOR:-${VISUAL:-vi}}\" '\"$1\"'";
    return Foreground.run("/bin/sh", "-c", script, "sh", file.toString());
  }
}
