package dev.loam.internal.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What Linux's {@code /proc} says about a process.
 *
 * @param isStopped whether Ctrl-Z or a debugger has stopped it
 * @param terminalGroup the process group in the foreground of its terminal, or -1
 * @param startTicks hundredths of a second from the boot to its start. With the pid, it identifies
 *     a process uniquely, whatever happens to the clock.
 */
public record ProcessEntry(
    long pid,
    boolean isStopped,
    long parent,
    long group,
    long session,
    long terminalGroup,
    long threads,
    long startTicks) {

  /** Returns the process with this pid, unless it has ended or there is no {@code /proc}. */
  public static @Nullable ProcessEntry of(long pid) {
    String line = read("/proc/" + pid + "/stat");
    if (line.isEmpty()) {
      return null;
    }
    // The name in brackets may hold anything, so the fields are counted from its end.
    String[] fields = line.substring(line.lastIndexOf(')') + 2).split(" ", -1);
    long threads = Long.parseLong(fields[17]);
    // An ended process stays listed until its parent asks for its status, which may be never.
    if ((fields[0].equals("Z") || fields[0].equals("X")) && threads <= 1) {
      return null;
    }
    return new ProcessEntry(
        pid,
        fields[0].equals("T") || fields[0].equals("t"),
        Long.parseLong(fields[1]),
        Long.parseLong(fields[2]),
        Long.parseLong(fields[3]),
        Long.parseLong(fields[5]),
        threads,
        Long.parseLong(fields[19]));
  }

  /** Returns the processes that have started at or after a time. */
  public static List<ProcessEntry> since(long ticks) {
    List<ProcessEntry> entries = new ArrayList<>();
    String[] names = new File("/proc").list();
    for (String name : names == null ? new String[0] : names) {
      ProcessEntry entry = Character.isDigit(name.charAt(0)) ? of(Long.parseLong(name)) : null;
      if (entry != null && entry.startTicks >= ticks) {
        entries.add(entry);
      }
    }
    return entries;
  }

  /** Returns this process's variables as {@code NAME=value}, with one character for each byte. */
  public static List<String> ownEnvironment() {
    return List.of(read("/proc/self/environ").split("\0", -1));
  }

  /** Returns whether the environment that the process started with holds this text. */
  public boolean environmentHolds(String text) {
    return read("/proc/" + pid + "/environ").contains(text);
  }

  /** Returns a file of {@code /proc}; empty if its process has ended or is somebody else's. */
  public static String read(String path) {
    try (InputStream in = new FileInputStream(path)) {
      return new String(in.readAllBytes(), ISO_8859_1);
    } catch (IOException goneOrPrivate) {
      return "";
    }
  }
}
