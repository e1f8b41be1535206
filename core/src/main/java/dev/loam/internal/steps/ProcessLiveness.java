package dev.loam.internal.steps;

import dev.loam.internal.commands.steps.Holder;
import dev.loam.internal.process.ProcessEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a holder on this machine is alive, which is both quicker and safer than waiting for
 * its lease to expire. Where there is no {@code /proc}, leases end by time alone.
 *
 * <p>A {@link Holder#trace} is {@code PID START}, then for a holder that runs a command either
 * {@code PID START} of the command, or {@code GROUP SESSION TICKS} while that is not yet known.
 */
public final class ProcessLiveness {
  /** The variable in which a command and all that it starts carry the ids of their holders. */
  public static final String HELD_VARIABLE = "LOAM_HELD";

  /** The prefix of the variables that the launcher gives to {@code loam} and not to its command. */
  public static final String LAUNCHER_PREFIX = "LOAM_CALLER_";

  /**
   * A command starts within this time after {@link #starting}, or else its holder first renews the
   * lease with a new trace.
   */
  static final long START_WITHIN_MILLIS = 500;

  private static final long START_WINDOW_TICKS = 3 * START_WITHIN_MILLIS / 10;
  private static final long RESCAN_DELAY_NANOS = 20_000_000;

  private static final long PID = ProcessHandle.current().pid();
  private static final @Nullable ProcessEntry SELF = ProcessEntry.of(PID);
  private static final String MACHINE = findMachine();
  private static final String LABEL = findLabel();

  /** The holders whose leases this process may still have in the store, but no longer keeps. */
  private static final Set<String> DISOWNED = ConcurrentHashMap.newKeySet();

  private ProcessLiveness() {}

  /**
   * Counts a holder of this process as dead. On this machine a command's lease lasts as long as its
   * process, so a loop that could not give one up would otherwise wait for itself.
   */
  static void disown(Holder holder) {
    if (holder.runsCommand()) {
      DISOWNED.add(holder.id());
    }
  }

  /** Returns a new holder for work that runs inside this JVM. */
  static Holder holderInProcess(String id, long leaseMillis) {
    return new Holder(id, label(), leaseMillis, machine(), self(), false);
  }

  /** Returns a new holder that is about to start a command. */
  static Holder holderOfCommand(String id, long leaseMillis) {
    return new Holder(id, label(), leaseMillis, machine(), starting(), true);
  }

  /**
   * Returns an id that two processes share exactly if they see the same set of processes, or the
   * empty string if that cannot be known.
   */
  public static String machine() {
    return MACHINE;
  }

  static String label() {
    return LABEL;
  }

  static String self() {
    return SELF == null ? "" : PID + " " + SELF.startTicks();
  }

  /** Returns the trace of a holder whose command is about to start. */
  static String starting() {
    if (SELF == null) {
      return "";
    }
    String uptime = ProcessEntry.read("/proc/uptime");
    String ticks = uptime.substring(0, uptime.indexOf(' ')).replace(".", "");
    return self() + " " + SELF.group() + " " + SELF.session() + " " + ticks;
  }

  /** Returns the trace of a holder whose command is this process. */
  public static String running(long pid) {
    ProcessEntry command = ProcessEntry.of(pid);
    return command == null ? "" : self() + " " + pid + " " + command.startTicks();
  }

  /** Returns the processes that this one has started under a holder's id, orphans included. */
  public static List<Long> carrying(String holderId) {
    List<Long> pids = new ArrayList<>();
    for (ProcessEntry entry : ProcessEntry.since(SELF == null ? 0 : SELF.startTicks())) {
      if (entry.environmentHolds(holderId)) {
        pids.add(entry.pid());
      }
    }
    return pids;
  }

  /** Returns whether a process that is still listed has ended. Java counts it as alive. */
  public static boolean isZombie(long pid) {
    return SELF != null && ProcessEntry.of(pid) == null;
  }

  /** Returns whether this process runs inside the holder's command. */
  static boolean isInside(Holder holder) {
    String held = System.getenv(HELD_VARIABLE);
    if (held != null && Arrays.asList(held.split(" ", -1)).contains(holder.id())) {
      return true;
    }
    // The command may have cleared its environment.
    long[] trace = traceOf(holder);
    ProcessEntry entry = SELF;
    while (holder.runsCommand() && trace.length >= 2 && entry != null) {
      entry = ProcessEntry.of(entry.parent());
      if (entry != null && entry.pid() == trace[0] && entry.startTicks() == trace[1]) {
        return true;
      }
    }
    return false;
  }

  /**
   * Returns text that is equal for the holders that end together, or the empty string for one that
   * this process cannot see end.
   */
  static String mortalProcessOf(Holder holder) {
    long[] trace = traceOf(holder);
    if (trace.length < 2) {
      return "";
    } else if (SELF != null && trace[0] == PID && trace[1] == SELF.startTicks()) {
      return holder.runsCommand() ? holder.id() : "";
    }
    return trace[0] + " " + trace[1];
  }

  /** Returns whether a holder's own process is gone. Its command may still run. */
  static boolean hasExited(Holder holder) {
    long[] trace = traceOf(holder);
    return DISOWNED.contains(holder.id()) || (trace.length >= 2 && !isAlive(trace[0], trace[1]));
  }

  /** Returns whether the holder was on this machine, and none of its processes is left. */
  static boolean isDead(Holder holder) {
    long[] trace = traceOf(holder);
    if (DISOWNED.contains(holder.id())) {
      return true;
    } else if (trace.length < 2 || isAlive(trace[0], trace[1])) {
      return false;
    } else if (!holder.runsCommand()) {
      return true;
    } else if ((trace.length == 4 && isAlive(trace[2], trace[3])) || hasSurvivor(holder, trace)) {
      return false;
    }
    // One scan of /proc can miss a process that is in the middle of an exec, or forks and exits.
    LockSupport.parkNanos(RESCAN_DELAY_NANOS);
    return !hasSurvivor(holder, trace);
  }

  private static boolean hasSurvivor(Holder holder, long[] trace) {
    for (ProcessEntry entry : ProcessEntry.since(trace[1])) {
      if (entry.environmentHolds(holder.id())
          || (trace.length == 5 && mayBeCommand(entry, trace[2], trace[3], trace[4]))) {
        return true;
      }
    }
    return false;
  }

  /**
   * The holder died before it could record its command's pid, and the command may not show the id:
   * it is not yet executed, has cleared its environment or belongs to root. So any orphan that
   * began in the holder's process group just then counts, except for another {@code loam}.
   */
  private static boolean mayBeCommand(ProcessEntry entry, long group, long session, long ticks) {
    if (entry.group() != group
        || entry.pid() == group
        || entry.pid() == PID
        || entry.startTicks() < ticks
        || entry.startTicks() > ticks + START_WINDOW_TICKS) {
      return false;
    }
    ProcessEntry parent = ProcessEntry.of(entry.parent());
    boolean isOrphan = parent == null || parent.pid() == 1 || parent.session() != session;
    return isOrphan && !isAnotherLoam(entry);
  }

  /** A child that the JVM has yet to execute has the JVM's environment, but only one thread. */
  private static boolean isAnotherLoam(ProcessEntry entry) {
    return entry.threads() > 1 && entry.environmentHolds(LAUNCHER_PREFIX);
  }

  private static boolean isAlive(long pid, long startTicks) {
    ProcessEntry entry = ProcessEntry.of(pid);
    return entry != null && entry.startTicks() == startTicks;
  }

  /** Returns the numbers of a trace; none if it is from another machine or not a trace. */
  private static long[] traceOf(Holder holder) {
    String[] words = holder.isOn(MACHINE) ? holder.trace().split(" ", -1) : new String[0];
    long[] numbers = new long[words.length];
    try {
      for (int i = 0; i < words.length; i++) {
        numbers[i] = Long.parseLong(words[i]);
      }
      return numbers;
    } catch (NumberFormatException notATrace) {
      return new long[0];
    }
  }

  private static String findMachine() {
    String boot = ProcessEntry.read("/proc/sys/kernel/random/boot_id").strip();
    // A /proc from outside this pid namespace would tell of other processes than ours.
    if (SELF == null
        || boot.isEmpty()
        || !ProcessEntry.read("/proc/self/stat").startsWith(PID + " ")) {
      return "";
    }
    try {
      // Where /proc hides other users' processes, those users are as good as on another machine.
      // Java's own user.name is the same for every uid that the password file lacks.
      String viewer =
          ProcessEntry.of(1) == null ? Files.getOwner(Path.of("/proc/self")).getName() : "";
      return boot + " " + Files.readSymbolicLink(Path.of("/proc/self/ns/pid")) + viewer;
    } catch (IOException noNamespaces) {
      return "";
    }
  }

  private static String findLabel() {
    String host = ProcessEntry.read("/proc/sys/kernel/hostname").strip();
    return "pid " + PID + (host.isEmpty() ? "" : " on " + host);
  }
}
