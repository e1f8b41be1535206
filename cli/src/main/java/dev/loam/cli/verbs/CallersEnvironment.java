package dev.loam.cli.verbs;

import dev.loam.internal.process.ProcessEntry;
import java.util.HashMap;
import java.util.Map;

/** The variables that this process's caller has, as they count in a cache's key. */
final class CallersEnvironment {
  private CallersEnvironment() {}

  static Map<String, String> read() {
    Map<String, String> environment = new HashMap<>(System.getenv());
    Foreground.restoreCallersEnvironment(environment);
    for (Map.Entry<String, String> variable : environment.entrySet()) {
      variable.setValue(exact(variable.getKey(), variable.getValue()));
    }
    return environment;
  }

  /**
   * The JVM turns all bytes that are not UTF-8 into U+FFFD, so only the kernel tells them apart.
   */
  private static String exact(String name, String value) {
    if (value.indexOf('\uFFFD') >= 0) {
      for (String variable : ProcessEntry.ownEnvironment()) {
        if (variable.startsWith(name + "=")) {
          return value + variable;
        }
      }
    }
    return value;
  }
}
