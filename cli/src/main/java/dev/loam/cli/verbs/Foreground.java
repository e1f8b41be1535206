package dev.loam.cli.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.internal.steps.ProcessLiveness;
import java.io.IOException;
import java.util.Base64;
import java.util.Map;

/** Starts commands as the caller's own shell would: with its streams and its environment. */
public final class Foreground {
  private static final String DROPPED_PREFIX = "LOAM_DROPPED_";

  private Foreground() {}

  /** Runs a command to its end, and leaves Ctrl-C to it meanwhile. Emacs sends that for Ctrl-G. */
  public static int run(String... commandLine) throws IOException, InterruptedException {
    Runnable restore = Signal.handle("INT", ignored -> {});
    try {
      return builder().command(commandLine).start().waitFor();
    } finally {
      restore.run();
    }
  }

  static ProcessBuilder builder() {
    ProcessBuilder builder = new ProcessBuilder().inheritIO();
    restoreCallersEnvironment(builder.environment());
    return builder;
  }

  /**
   * Undoes in a child's environment what the launcher has done to ours. It keeps each variable that
   * it changes as "=value", or as "" if it was unset.
   */
  static void restoreCallersEnvironment(Map<String, String> environment) {
    for (Map.Entry<String, String> variable : System.getenv().entrySet()) {
      if (variable.getKey().startsWith(ProcessLiveness.LAUNCHER_PREFIX)) {
        String name = variable.getKey().substring(ProcessLiveness.LAUNCHER_PREFIX.length());
        environment.remove(variable.getKey());
        environment.remove(name);
        if (!variable.getValue().isEmpty()) {
          environment.put(name, variable.getValue().substring(1));
        }
      }
    }
    restoreDropped(environment);
  }

  /** The launcher passes the variables that its shell drops as numbered pieces of one Base64. */
  private static void restoreDropped(Map<String, String> environment) {
    StringBuilder encoded = new StringBuilder();
    for (int i = 0; environment.containsKey(DROPPED_PREFIX + i); i++) {
      encoded.append(environment.remove(DROPPED_PREFIX + i));
    }
    if (encoded.isEmpty()) {
      return;
    }
    String variables = new String(Base64.getDecoder().decode(encoded.toString()), UTF_8);
    for (String variable : variables.split("\0", -1)) {
      int equals = variable.indexOf('=');
      if (equals > 0) {
        environment.putIfAbsent(variable.substring(0, equals), variable.substring(equals + 1));
      }
    }
  }
}
