package dev.loam.e2e.manual;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.partitioningBy;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A Java block as a whole program. */
public record JavaExample(String className, String source) {
  private static final Pattern CLASS = Pattern.compile("(?m)^(?:public |final )*class (\\w+)");
  private static final String PROGRAM =
      """
      import dev.loam.*;
      import java.net.*;
      import java.nio.file.*;
      import java.time.*;
      import java.util.*;
      import java.util.concurrent.*;
      %s

      public class Example {
        Store store;
        %s

        void run() throws Exception {
      %s
        }

        public static void main(String[] arguments) throws Exception {
          Example example = new Example();
          try (Store store = Loam.open(Path.of(System.getenv("LOAM_STORE")))) {
            example.store = store;
            example.run();
          }
        }
      }
      """;

  public static JavaExample of(ManualPage page, ManualPage.Block block) {
    Matcher declared = CLASS.matcher(block.code());
    if (block.code().contains("static void main(") && declared.find()) {
      return new JavaExample(declared.group(1), block.code());
    }
    Map<Boolean, String> isImport =
        block
            .code()
            .lines()
            .collect(partitioningBy(line -> line.startsWith("import "), joining("\n")));
    return new JavaExample(
        "Example",
        PROGRAM.formatted(isImport.get(true), page.hidden("given"), isImport.get(false)));
  }

  /** Returns the command that runs the compiled program. */
  public String command(String classPath) {
    return "\"$JAVA_HOME/bin/java\" -XX:TieredStopAtLevel=1 -Dfile.encoding=UTF-8 -cp %s %s"
        .formatted(classPath, className);
  }
}
