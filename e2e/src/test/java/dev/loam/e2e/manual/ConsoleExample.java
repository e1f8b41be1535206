package dev.loam.e2e.manual;

import dev.loam.e2e.Sandbox;
import java.util.ArrayList;
import java.util.List;

/** Types steps into one bash, as a reader would. */
public final class ConsoleExample {
  private static final String SEPARATOR = "<the next step>";

  private ConsoleExample() {}

  /** Runs the steps, and describes each whose output is not the expected one. */
  public static List<String> mismatches(Sandbox box, List<ExampleStep> steps) {
    StringBuilder script =
        new StringBuilder(
            """
            exec 2>&1
            trap 'kill $(jobs -p) 2>/dev/null; wait' EXIT
            _separate() { local status=$?; printf %%s '%s'; return $status; }
            """
                .formatted(SEPARATOR));
    steps.forEach(step -> script.append(step.command()).append("\n_separate\n"));
    String[] outputs = box.bash(script.toString()).out().split(SEPARATOR, -1);

    List<String> mismatches = new ArrayList<>();
    for (int i = 0; i < steps.size(); i++) {
      ExampleStep step = steps.get(i);
      String heading = "line %d: $ %s\n".formatted(step.line(), step.command());
      if (i == outputs.length - 1) {
        mismatches.add(heading + "ended the shell, and printed:\n" + outputs[i]);
        break;
      }
      if (!step.accepts(outputs[i])) {
        mismatches.add(heading + "should print:\n" + step.expected() + "printed:\n" + outputs[i]);
      }
    }
    return mismatches;
  }
}
