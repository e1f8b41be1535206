package dev.loam.server;

import dev.loam.Durations;
import dev.loam.LoamException;
import dev.loam.internal.process.Disposition;
import dev.loam.internal.process.FullCollections;
import dev.loam.server.api.Description;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;

/**
 * Starts a server from a command line, and stops it on SIGTERM or SIGINT. SIGHUP reloads its
 * certificates and reopens its audit log.
 */
public final class ServerMain {
  private static final int BAD_USAGE = 2;
  private static final int FAILED = 125;

  private ServerMain() {}

  public static void main(String[] arguments) {
    // This comes first, since SIGHUP ends the JVM until it is handled.
    CompletableFuture<Server> started = new CompletableFuture<>();
    String deafness = reloadOnHangUp(started);
    try {
      Options options = new Options();
      CommandLine line = parse(options, List.of(arguments));
      if (options.help) {
        line.usage(System.out);
      } else if (options.version) {
        System.out.println("loam-server " + Description.version());
      } else {
        FullCollections.start();
        started.complete(serve(options));
        if (deafness != null && (options.tlsCert != null || options.cluster.hasTls())) {
          LoggerFactory.getLogger(ServerMain.class)
              .warn("certificates cannot be reloaded: {}", deafness);
        }
        if (deafness != null && options.auditLog != null) {
          LoggerFactory.getLogger(ServerMain.class)
              .warn("the audit log cannot be reopened: {}", deafness);
        }
      }
    } catch (LoamException e) {
      fail(e.kind() == LoamException.Kind.INVALID ? BAD_USAGE : FAILED, e.getMessage());
    } catch (IOException | UncheckedIOException e) {
      fail(FAILED, "cannot start: " + e);
    }
  }

  /** Fills the options in from the arguments, and refuses bad ones. */
  static CommandLine parse(Options options, List<String> arguments) {
    CommandLine line =
        new CommandLine(options)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExpandAtFiles(false)
            .setOverwrittenOptionsAllowed(true)
            .registerConverter(Duration.class, Durations::parse);
    try {
      line.parseArgs(arguments.toArray(new String[0]));
    } catch (CommandLine.ParameterException e) {
      String problem =
          e.getCause() instanceof LoamException cause ? cause.getMessage() : e.getMessage();
      throw LoamException.invalid(problem + "; see loam-server --help");
    }
    return line;
  }

  /**
   * Has SIGHUP reload the server's certificates, once it has started. Returns why that will not
   * work, or null if it will.
   */
  private static @Nullable String reloadOnHangUp(CompletableFuture<Server> started) {
    try {
      return Disposition.handle("HUP", number -> started.join().reload()).isIgnored()
          ? "SIGHUP is ignored; start the server without nohup"
          : null;
    } catch (LoamException e) {
      return e.getMessage();
    }
  }

  private static Server serve(Options options) throws IOException {
    configureLogging(options.logLevel);
    Server server = Server.start(options, System.getenv());
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(server), "loam-drain"));
    System.out.println("ready " + server.summary() + "\nconsole " + server.consoleLink());
    return server;
  }

  /** Ends with status 0 after a drain, where the JVM would report the signal as a failure. */
  private static void stop(Server server) {
    try {
      server.close();
      Runtime.getRuntime().halt(0);
    } catch (IOException | RuntimeException e) {
      System.err.println("loam-server: cannot stop cleanly: " + e.getMessage());
      Runtime.getRuntime().halt(FAILED);
    }
  }

  /** Libraries stay at warnings: their debugging output may quote requests. */
  private static void configureLogging(Options.LogLevel level) {
    String prefix = "org.slf4j.simpleLogger.";
    Map.of(
            "defaultLogLevel", level == Options.LogLevel.ERROR ? "error" : "warn",
            "log.dev.loam", level.name(),
            // Ratis warns of every call to a peer that is down.
            "log.org.apache.ratis", level.compareTo(Options.LogLevel.DEBUG) < 0 ? "error" : "warn",
            "showDateTime", "true",
            "dateTimeFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
            "showThreadName", "false",
            "showShortLogName", "true")
        .forEach((name, value) -> System.getProperties().putIfAbsent(prefix + name, value));
  }

  private static void fail(int status, @Nullable String message) {
    System.err.println("loam-server: " + String.valueOf(message).replaceAll("\\p{Cntrl}", " "));
    System.exit(status);
  }
}
