package dev.loam.e2e.manual;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A shell command from some line of a page, and what it must print. */
public record ExampleStep(int line, String command, String expected) {
  /** Splits a console block into its commands. */
  public static List<ExampleStep> of(ManualPage.Block console) {
    List<String> lines = console.code().lines().toList();
    List<ExampleStep> steps = new ArrayList<>();
    int next = 0;
    while (next < lines.size()) {
      int line = console.line() + next;
      if (!lines.get(next).startsWith("$ ")) {
        throw new AssertionError("line " + line + ": a console block starts with \"$ \"");
      }
      StringBuilder command = new StringBuilder(lines.get(next++).substring(2));
      while (next < lines.size()
          && (lines.get(next - 1).endsWith("\\") || lines.get(next).matches(">( .*)?"))) {
        command.append('\n').append(lines.get(next++).replaceFirst("^> ?", ""));
      }
      StringBuilder expected = new StringBuilder();
      while (next < lines.size() && !lines.get(next).startsWith("$ ")) {
        expected.append(lines.get(next++)).append('\n');
      }
      steps.add(new ExampleStep(line, command.toString(), expected.toString()));
    }
    return steps;
  }

  /** Returns a step that runs the program of some blocks. It must succeed, whatever it prints. */
  public static ExampleStep ofProgram(List<ManualPage.Block> blocks, String command) {
    String output = blocks.stream().map(block -> block.output().orElse("…")).collect(joining());
    return new ExampleStep(
        blocks.get(0).line(), command + "; echo \"exit $?\"", output + "exit 0\n");
  }

  /** A page cannot show whether output ends with a newline, so that is not compared. */
  boolean accepts(String output) {
    String pattern =
        Stream.of(expected.stripTrailing().split("…+", -1))
            .map(Pattern::quote)
            .collect(joining(".*"));
    return Pattern.compile(pattern, Pattern.DOTALL).matcher(output.stripTrailing()).matches();
  }
}
