package dev.loam.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Value;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The {@link Survey} of other processes: whole runs of loam or loamc, and the client libraries. */
final class SurveyCommands {
  private final Bench bench;
  private final String program;
  private final Path store;

  SurveyCommands(Bench bench, String program, Path store) {
    this.bench = bench;
    this.program = program;
    this.store = store;
  }

  /** Times the queries, which are what loamc is for. */
  void timeQueries(SurveyTimer timer) throws Exception {
    timer.time(SurveyRow.SET_LARGE, random -> pipe(SurveyData.LARGE, "large", "--put"));
    SurveyData.timeQueries(words -> run(words.toArray(new String[0])), bench.keys, timer);
  }

  void timeAll(SurveyTimer timer) throws Exception {
    // The first run makes the launcher's archive, and the steps that are to be skipped.
    run("every", "--every", "1h", "--", "true");
    run("cache", "--cache", "1h", "--", "true");
    timeQueries(timer);
    timer.time(SurveyRow.TRANSACTION, random -> pipe("counter\ncounter --incr\n", "--txn"));
    timer.time(SurveyRow.PUBLISH, random -> run("news", "--publish", "x"));
    timeEvents(timer, SurveyRow.WATCH, "watched", "--watch", "=");
    timeEvents(timer, SurveyRow.LISTEN, "news", "--listen", "--publish");
    timer.time(SurveyRow.LOCK, random -> run("lock", "--lock", "--", "true"));
    timer.time(
        SurveyRow.ONCE, random -> run("once", SurveyData.newName(random), "--once", "--", "true"));
    timer.time(SurveyRow.EVERY, random -> run("every", "--every", "1h", "--", "true"));
    timer.time(
        SurveyRow.SCHEDULE, random -> run("cron", "--schedule", SurveyData.LEAP_DAY, "--", "true"));
    timer.time(SurveyRow.STATUS, random -> run("every", "--status"));
    timer.time(SurveyRow.CACHE, random -> run("cache", "--cache", "1h", "--", "true"));
    timer.time(
        SurveyRow.CLAIM,
        random -> {
          run("queue", "+", "x");
          run("queue", "--claim", "--", "true");
        });
    Path file = Files.writeString(bench.path("import.json"), SurveyData.IMPORTED.toJson());
    timer.time(SurveyRow.IMPORT, random -> run("imported", "--import", file.toString()));
    timer.time(SurveyRow.EXPORT, random -> run("--json", "--export"));
    timer.time(
        SurveyRow.BACKUP,
        random -> run("--backup", bench.path("copy-" + SurveyData.newName(random)).toString()));
  }

  private void timeEvents(
      SurveyTimer timer, SurveyRow row, String name, String following, String writing)
      throws Exception {
    run("watched", "=", "x");
    String stat = Bench.output(command("watched", "--stat").command().toArray(new String[0]));
    String revision = Value.parse(stat).fetch("revision").toJson();
    Process follower = command(name, following, "--after", revision).start();
    try (BufferedReader lines = follower.inputReader(UTF_8)) {
      Bench.Step step =
          random -> {
            run(name, writing, "x");
            if (lines.readLine() == null) {
              throw new EOFException(following + " has ended");
            }
          };
      Bench.rate(1, 0, step); // The follower's own start is not part of it.
      timer.time(row, step);
    } finally {
      follower.destroyForcibly().waitFor();
    }
  }

  private ProcessBuilder command(String... words) {
    List<String> command = new ArrayList<>(List.of(program, "--store", store.toString()));
    command.addAll(List.of(words));
    return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
  }

  private void run(String... words) throws IOException, InterruptedException {
    pipe("", words);
  }

  private void pipe(String input, String... words) throws IOException, InterruptedException {
    Process process = command(words).redirectOutput(ProcessBuilder.Redirect.DISCARD).start();
    try (OutputStream in = process.getOutputStream()) {
      in.write(input.getBytes(UTF_8));
    }
    if (process.waitFor() != 0) {
      throw new IOException(program + " " + String.join(" ", words) + " failed");
    }
  }

  static void timePython(int port, int keys, SurveyTimer timer) throws Exception {
    String path = "PYTHONPATH=" + Bench.HOME.resolve("clients/python/src");
    String script = Bench.HOME.resolve("bench/src/main/python/survey.py").toString();
    timeScript(List.of("env", path, "python3", "-B", script), port, keys, timer);
  }

  static void timeNode(int port, int keys, SurveyTimer timer) throws Exception {
    String script = Bench.HOME.resolve("bench/src/main/js/survey.mjs").toString();
    timeScript(List.of("node", script), port, keys, timer);
  }

  /** The script times those of the named rows that it knows, and prints each with its figure. */
  private static void timeScript(List<String> script, int port, int keys, SurveyTimer timer)
      throws Exception {
    List<String> command = new ArrayList<>(script);
    command.addAll(List.of("http://127.0.0.1:" + port, "" + keys, "" + timer.seconds));
    timer.wanted().forEach(row -> command.add(row.name()));
    for (String line : Bench.output(command.toArray(new String[0])).lines().toList()) {
      String[] words = line.split(" ", -1);
      timer.record(SurveyRow.valueOf(words[0]), Double.parseDouble(words[1]));
    }
  }
}
