package dev.loam.cli.startup;

import dev.loam.LoamException;
import dev.loam.cli.Invocation;
import dev.loam.cli.environment.Streams;
import dev.loam.internal.commands.query.ExitStatus;
import dev.loam.internal.process.FullCollections;
import dev.loam.internal.value.codec.Utf8;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** The entry point of {@code bin/loam}. */
public final class ShellMain {
  private ShellMain() {}

  public static void main(String[] arguments) {
    System.setProperty("java.util.logging.SimpleFormatter.format", "loam: %5$s%6$s%n");
    Streams streams = Streams.standard();
    int status;
    try {
      new Preloading().start();
      FullCollections.start();
      checkEncoding(arguments);
      status = new Invocation(streams, System.getenv()).run(List.of(arguments));
    } catch (IOException | InterruptedException | RuntimeException | Error failure) {
      // One that escaped would end the JVM with 1, which says that a key is missing.
      status = streams.report("", failure);
    }
    if (status == ExitStatus.MISSING) {
      // A launcher that waits for the JVM must tell this from a JVM that has failed.
      status = Integer.getInteger("loam.missingStatus", status);
    }
    // All is flushed and closed by now, and an orderly exit would only add milliseconds.
    Runtime.getRuntime().halt(status);
  }

  /**
   * The JVM turns bytes that are not UTF-8 into U+FFFD, so only the kernel knows what was given.
   */
  private static void checkEncoding(String[] arguments) throws IOException {
    for (int i = 0; i < arguments.length; i++) {
      if (arguments[i].indexOf('\uFFFD') >= 0 && !wasGivenAs(arguments[i], arguments.length - i)) {
        throw LoamException.invalid(
            "argument " + (i + 1) + " is not UTF-8; --put stores any bytes from standard input");
      }
    }
  }

  private static boolean wasGivenAs(String argument, int placeFromEnd) throws IOException {
    Path commandLine = Path.of("/proc/self/cmdline");
    if (!Files.isReadable(commandLine)) {
      return false;
    }
    byte[] words = Files.readAllBytes(commandLine);
    int start = words.length;
    int end = start;
    for (int i = 0; i < placeFromEnd && start > 0; i++) {
      end = --start;
      while (start > 0 && words[start - 1] != 0) {
        start--;
      }
    }
    return Arrays.equals(Arrays.copyOfRange(words, start, end), Utf8.encode(argument));
  }
}
