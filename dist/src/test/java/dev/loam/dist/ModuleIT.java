package dev.loam.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.loam.e2e.LoamServer;
import dev.loam.e2e.Sandbox;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The library as a module of another program. */
class ModuleIT {
  private static final String PROGRAM =
      """
      package app;

      import dev.loam.*;
      import java.net.URI;
      import java.nio.file.Path;
      import java.time.Duration;

      public class Main {
        record Octopus(String name, int legs) {}

        public static void main(String[] args) throws Exception {
          Key key = Key.of("zoo", "paul");
          try (Store store = args.length == 0
              ? Loam.open(Path.of("state")) : Loam.connect(URI.create(args[0]), args[1]);
              Watch watch = store.watch(key)) {
            store.put(key, Value.from(new Octopus("Paul", 8)), Lifetime.ttl(Duration.ofHours(1)));
            store.update(tx -> tx.increment(key.child("legs"), -1));
            System.out.println(watch.next().orElseThrow().changes().get(0).op());
            System.out.println(store.once(Key.of("step"), () -> Value.parse("[1]")));
            store.compact();
            System.out.println(store.check().substring(0, 2));
            store.backup(Path.of("copy" + args.length));
          }
          try (Store copy = Loam.open(Path.of("copy" + args.length))) {
            System.out.println(copy.fetch(key).as(Octopus.class));
          }
        }
      }
      """;
  private static final String OUTPUT = "PUT\n[1]\nok\nOctopus[name=Paul, legs=7]\n";

  @RegisterExtension final Sandbox box = new Sandbox();

  @BeforeEach
  void gatherTheLibraryAndWhatItNeeds() {
    String lib = "'" + Sandbox.PROJECT + "/cli/target/lib'";
    box.bash("mkdir lib && cp " + lib + "/loam-core-* " + lib + "/jackson-* lib").ok();
    box.write(
        "src/module-info.java",
        "module app { requires dev.loam; opens app to tools.jackson.databind, dev.loam; }");
  }

  @Test
  void itExportsOnlyItsApi() {
    ModuleDescriptor module =
        ModuleFinder.of(box.directory().resolve("lib")).find("dev.loam").orElseThrow().descriptor();
    assertThat(module.isAutomatic()).isFalse();
    assertThat(module.exports()).map(Object::toString).containsExactly("dev.loam");
    assertThat(module.opens()).isEmpty();
  }

  @Test
  void aProgramRunsOnTheModulePath() {
    compile(PROGRAM);
    assertThat(box.bash("\"$JAVA_HOME/bin/java\" -p lib:classes -m app/app.Main").ok())
        .isEqualTo(OUTPUT);
  }

  @Test
  void aProgramRunsFromALinkedRuntimeEmbeddedAndThroughAServer() {
    assumeTrue(
        Files.isDirectory(Path.of(System.getProperty("java.home"), "jmods"))
            || Runtime.version().feature() >= 24,
        "this JDK cannot link a runtime");
    compile(PROGRAM);
    box.bash("\"$JAVA_HOME/bin/jlink\" -p lib:classes --add-modules app --output image").ok();
    assertThat(box.bash("image/bin/java -m app/app.Main").ok()).isEqualTo(OUTPUT);
    LoamServer server = LoamServer.start(box);
    assertThat(
            box.bash("image/bin/java -m app/app.Main " + server.uri() + " " + server.token()).ok())
        .isEqualTo(OUTPUT);
  }

  @Test
  void aScheduleAsksForItsLibraryAndWorksWithIt() {
    compile(
        """
        package app;

        public class Main {
          public static void main(String[] args) {
            var times = dev.loam.Schedule.of("0,30 1 * * *", "UTC");
            System.out.println(times.next(java.time.Instant.EPOCH));
          }
        }
        """);
    String java = "\"$JAVA_HOME/bin/java\" -p lib:classes";
    assertThat(box.bash(java + " -m app/app.Main").err()).contains("needs the library");
    box.bash("cp '" + Sandbox.PROJECT + "'/cli/target/lib/{cron-utils,slf4j-api}-* lib").ok();
    assertThat(box.bash(java + " --add-modules com.cronutils,org.slf4j -m app/app.Main").ok())
        .isEqualTo("1970-01-01T01:00:00Z\n");
  }

  private void compile(String program) {
    box.write("src/app/Main.java", program);
    box.bash("\"$JAVA_HOME/bin/javac\" -p lib -d classes src/module-info.java src/app/Main.java")
        .ok();
  }
}
