package dev.loam.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import dev.loam.cli.startup.ShellMain;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A user's machine in a temporary directory: a home, an empty store, and the real launchers on the
 * PATH. Declare it as {@code @RegisterExtension final Sandbox box = new Sandbox()}. After each test
 * it kills the processes that it started and removes the directory.
 */
public final class Sandbox implements AfterEachCallback, AutoCloseable {
  /** The checkout. Maven runs the tests in the directory of their module. */
  public static final Path PROJECT = Path.of("").toAbsolutePath().getParent();

  public static final Path LOAM = PROJECT.resolve("bin/loam");
  public static final Path LOAM_SERVER = PROJECT.resolve("bin/loam-server");

  private final Path directory;
  private final Map<String, String> environment = new HashMap<>(System.getenv());
  private final List<Running> started = new CopyOnWriteArrayList<>();

  public Sandbox() {
    try {
      directory = Files.createTempDirectory("loam").toRealPath();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    environment.keySet().removeIf(name -> name.matches("(LOAM|XDG|LC)_.*|VISUAL|EDITOR"));
    environment.put("HOME", directory.resolve("home").toString());
    environment.put("LANG", "C");
    environment.put("LOAM_STORE", store().toString());
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("PATH", LOAM.getParent() + ":" + System.getenv("PATH"));
    if (isPackaged()) {
      environment.put("LOAM_PREBUILT", "1");
    }
  }

  /** Under {@code mvn verify} the reactor has made the jars. Before that the launchers build. */
  private static boolean isPackaged() {
    return ShellMain.class
        .getProtectionDomain()
        .getCodeSource()
        .getLocation()
        .getPath()
        .endsWith(".jar");
  }

  /** Returns the working directory of every process. */
  public Path directory() {
    return directory;
  }

  /** Returns the store that {@code LOAM_STORE} names at first. It does not exist yet. */
  public Path store() {
    return directory.resolve("store");
  }

  /** Returns the environment of the processes that start from now on, to read or to change. */
  public Map<String, String> environment() {
    return environment;
  }

  /** Runs {@code bin/loam} to its end, with nothing on standard input. */
  public Result loam(String... words) {
    return startLoam(words).await();
  }

  /** Runs {@code bin/loam} to its end, with this on standard input. */
  public Result pipe(String input, String... words) {
    return pipe(input.getBytes(UTF_8), words);
  }

  public Result pipe(byte[] input, String... words) {
    return startLoam(words).send(input).await();
  }

  /** Runs a bash script to its end. Give it text that is not ASCII this way, in any locale. */
  public Result bash(String script) {
    return startBash(script).await();
  }

  public Running startLoam(String... words) {
    List<String> command = new ArrayList<>(List.of(words));
    command.add(0, LOAM.toString());
    return start(command);
  }

  /** Starts a shell command on a terminal of its own. */
  public Running onTerminal(String command) {
    Extras.assume("script");
    // A build that runs in the background ignores SIGINT, and its children would inherit that.
    return start(List.of("env", "--default-signal=INT", "script", "-qefc", command, "/dev/null"));
  }

  public Running startBash(String script) {
    try {
      Path file = Files.writeString(Files.createTempFile(scratch(), "script", ".sh"), script);
      return start(List.of("bash", file.toString()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts any command. Its standard input stays open until it is awaited. */
  public Running start(List<String> command) {
    try {
      Path out = Files.createTempFile(scratch(), "out", "");
      Path err = Files.createTempFile(scratch(), "err", "");
      ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
      builder.environment().clear();
      builder.environment().putAll(environment);
      Process process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
      Running running = new Running(command, process, out, err);
      started.add(running);
      return running;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes a file in the working directory. */
  public Path write(String name, String text) {
    try {
      Files.createDirectories(directory.resolve(name).getParent());
      return Files.writeString(directory.resolve(name), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Path scratch() throws IOException {
    return Files.createDirectories(directory.resolve(".sandbox"));
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    close();
  }

  @Override
  public void close() throws IOException {
    started.forEach(Running::close);
    // A process that was just killed, or an orphan, may still be making and removing files.
    await()
        .atMost(Running.PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInSameThread()
        .ignoreExceptions()
        .untilAsserted(this::removeDirectory);
  }

  private void removeDirectory() throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(file);
      }
    }
  }
}
