package dev.loam.cli.startup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.LoamException;
import dev.loam.cli.Invocation;
import dev.loam.cli.environment.StoreLocation;
import dev.loam.cli.environment.Streams;
import dev.loam.cli.words.ShellOperator;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.commands.query.ShellWords;
import dev.loam.internal.embedded.Embedded;
import dev.loam.internal.process.Daemons;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.FutureTask;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Runs the usual commands on a scratch store. The launcher notes which classes that loads, and
 * makes the class-data archive of them.
 */
public final class ShellArchiveTraining {
  private static final int PATIENCE_MILLIS = 5_000;
  private static final int IMPORTED_MEMBERS = 300;
  private static final String INPUT = "x = 1\nx\n";

  /** The client, the verbs and the commands, some of which only the wire or a pipe brings out. */
  private static final Pattern SERVED_CLASS =
      Pattern.compile(
          "(dev/loam/((internal/(remote|steps|commands/(retry|steps|tree))|cli/verbs)/|Event)"
              + "[\\w$]*)\\.class");

  private static final String[] LINES = {
    "a b",
    "a b = c",
    "a list + x '!a b' é",
    "a list",
    "a list - x",
    "a '!list'",
    "a list --pop",
    "a",
    "a = refused",
    "-s none",
    "a json --set '{\"k\": [1.5, true, null, \"text\"]}'",
    "a json --set '{'",
    "--json a",
    "-c @ c",
    "-t a",
    "a --keys",
    "a --edit",
    "a --tree",
    "a --export",
    "--complete -- a b",
    "a b --get",
    "a b --stat",
    "--if-absent n --incr",
    "--ttl 1h t = 1",
    "--idle 1h i = 1",
    "i",
    "t --expire 1ms",
    "p --policy '{\"ttl\": \"1h\"}'",
    "p file --put",
    "--stdin p lines +",
    "--txn",
    "--batch",
    "news --publish text",
    "k --once -- true",
    "k --once -- true",
    "c --cache 1h -- echo",
    "c --cache 1h -- echo",
    "c --cache 1h --stdin -- cat",
    "e --every 1h -- true",
    "e --every 1h -- true",
    "l --lock -- true",
    "s --schedule @daily -- true",
    "h --hold x --keep-output -- true",
    "r --rate 1/1s -- true",
    "--status",
    "l --runs",
    "p lines --claim -- true",
    "f --policy '{\"index\": [\"n\", [\"s\", \"n\"]], \"unique\": [\"s\"]}'",
    "f --set '{\"a\": {\"n\": 1, \"s\": \"x\"}, \"b\": {\"n\": [2]}}'",
    "f b s = x",
    "f --find --sort n --reverse --limit 1",
    "--compact",
    "f --find --sort n --reverse --limit 1 --fields n,:modified",
    "f --find --where s=x --where 'n>0' --explain",
    "f --find --where 's~x*' --count",
    "--json f --find --sort :bytes",
    "-r f --find --where n=1 --delete",
    "a",
    "a b = d",
    "-r a --del",
    "--help",
  };

  private ShellArchiveTraining() {}

  /** Takes the directory to work in. */
  public static void main(String[] arguments)
      throws IOException, InterruptedException, ClassNotFoundException {
    // Only the scratch store is ever reached, whatever the user's environment names.
    Map<String, String> environment = new HashMap<>();
    environment.put("HOME", arguments[0]);
    environment.put("LOAM_STORE", arguments[0] + "/store");
    trainConnecting(environment);
    for (String line : LINES) {
      run(line, environment);
    }
    trainImporting(Path.of(arguments[0]), environment);
    trainWaiting(environment);
    trainShortcut(environment);
    loadWhatOnlyAServerBringsOut();
    ShellMain.main(new String[] {"--version"});
  }

  /** The files are wide enough to fill a branch of their own, and each is then merged into it. */
  private static void trainImporting(Path directory, Map<String, String> environment)
      throws IOException, InterruptedException {
    StringJoiner object = new StringJoiner(",", "{", "}");
    StringBuilder table = new StringBuilder("id,n\n");
    for (int i = 0; i < IMPORTED_MEMBERS; i++) {
      object.add("\"" + i + "\": {\"n\": [1, \"x\"]}");
      table.append(i).append(",x\n");
    }
    Path json = Files.writeString(directory.resolve("a.json"), object.toString());
    Path csv = Files.writeString(directory.resolve("a.csv"), table);
    for (int round = 0; round < 2; round++) {
      run(List.of("json", "--import", json.toString()), environment);
      run(List.of("csv", "--import", csv.toString(), "--key", "id"), environment);
    }
  }

  /** One of two callers waits, and what it loads on being woken would delay the hand-over. */
  private static void trainWaiting(Map<String, String> environment)
      throws IOException, InterruptedException {
    String line = "l --lock -- sleep 0.15";
    Thread other = Daemons.create(new FutureTask<>(() -> run(line, environment)), "loam-training");
    other.start();
    run(line, environment);
    other.join(PATIENCE_MILLIS);
  }

  /** A listener of its own that hangs up takes a client through most of what a server would. */
  private static void trainConnecting(Map<String, String> environment) {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String line = "--server http://localhost:" + listener.getLocalPort() + " a = b";
      Daemons.start(new FutureTask<>(() -> run(line, environment)), "loam-training");
      listener.setSoTimeout(PATIENCE_MILLIS);
      try (Socket connection = listener.accept()) {
        connection.setSoTimeout(PATIENCE_MILLIS);
        connection.getInputStream().read();
      }
    } catch (IOException noNetwork) {
      System.out.println("connecting was left out of the training: " + noNetwork);
    }
  }

  /** A socket of its own that says nothing would cost a second, so this one hangs up. */
  private static void trainShortcut(Map<String, String> environment) {
    try (ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      Path socket = ((UnixDomainSocketAddress) listener.bind(null).getLocalAddress()).getPath();
      Daemons.start(
          new FutureTask<>(
              () -> {
                listener.accept().close();
                return null;
              }),
          "loam-training");
      QueryLine line = ShellOperator.parse(List.of("a"));
      StoreLocation location = new StoreLocation(line, environment);
      try {
        Embedded.hasLongTail(location.directory());
        location.shortcut(socket).print(Query.parse(List.of("a")), OutputStream.nullOutputStream());
      } finally {
        Files.delete(socket);
      }
    } catch (IOException noSockets) {
      System.out.println("the store's socket was left out of the training: " + noSockets);
    }
  }

  /** One class that the archive lacks makes the JVM open a jar, which costs milliseconds. */
  private static void loadWhatOnlyAServerBringsOut() throws IOException, ClassNotFoundException {
    for (String path : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      try (ZipFile jar = new ZipFile(path)) {
        for (ZipEntry entry : Collections.list(jar.entries())) {
          Matcher name = SERVED_CLASS.matcher(entry.getName());
          if (name.matches()) {
            Class.forName(
                name.group(1).replace('/', '.'),
                false,
                ShellArchiveTraining.class.getClassLoader());
          }
        }
      }
    }
  }

  private static int run(String line, Map<String, String> environment)
      throws IOException, InterruptedException {
    return run(ShellWords.split(line.getBytes(UTF_8)), environment);
  }

  private static int run(List<String> words, Map<String, String> environment)
      throws IOException, InterruptedException {
    OutputStream nowhere = new BufferedOutputStream(OutputStream.nullOutputStream());
    Streams streams =
        new Streams(
            new ByteArrayInputStream(INPUT.getBytes(UTF_8)),
            nowhere,
            new PrintStream(nowhere, false, UTF_8),
            "");
    try {
      return new Invocation(streams, environment).run(words);
    } catch (LoamException refusal) {
      return streams.report("", refusal);
    }
  }
}
