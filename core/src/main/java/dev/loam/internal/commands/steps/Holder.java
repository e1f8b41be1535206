package dev.loam.internal.commands.steps;

import dev.loam.LoamException;
import dev.loam.internal.steps.ProcessLiveness;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.UUID;

/**
 * Who asks for a lease, or has one.
 *
 * @param id random, and new for each attempt. It makes a repeated request harmless.
 * @param label says to people who this is
 * @param leaseMillis how long the lease lasts after each renewal
 * @param machine equal for holders that can see each other's processes; empty if unknown
 * @param trace what {@link ProcessLiveness} needs to find the holder's processes on that machine
 * @param runsCommand whether the work is a process, which may outlive the holder. To callers on the
 *     same machine such a lease ends with the processes, and never with time.
 */
public record Holder(
    String id, String label, long leaseMillis, String machine, String trace, boolean runsCommand) {
  public static final long DEFAULT_LEASE_MILLIS = 15_000;
  public static final long MIN_LEASE_MILLIS = 100;
  private static final int MAX_ID_LENGTH = 64;
  private static final int MAX_TEXT_LENGTH = 256;

  public Holder {
    checkLease(leaseMillis);
    if (id.isEmpty() || id.length() > MAX_ID_LENGTH || !isPlain(id)) {
      throw LoamException.invalid(
          "a holder's id must have 1 to " + MAX_ID_LENGTH + " letters, digits or dashes");
    } else if (Math.max(label.length(), Math.max(machine.length(), trace.length()))
        > MAX_TEXT_LENGTH) {
      throw Limits.exceeded("the holder's name", MAX_TEXT_LENGTH + " characters");
    }
  }

  /** An id may become a run id, which reaches other callers' environments and headers. */
  private static boolean isPlain(String id) {
    for (int i = 0; i < id.length(); i++) {
      char c = id.charAt(i);
      if (c > 'z' || !(Character.isLetterOrDigit(c) || c == '-')) {
        return false;
      }
    }
    return true;
  }

  /** Refuses a lease that is too short to be renewed in time, or absurdly long. */
  public static void checkLease(long millis) {
    if (millis < MIN_LEASE_MILLIS || millis > Limits.DURATION_MILLIS) {
      throw LoamException.invalid("a lease must last from 100ms to 1,000 years");
    }
  }

  /** Returns a new holder for work that runs inside this JVM. */
  public static Holder inProcess(String id, long leaseMillis) {
    return new Holder(
        id,
        ProcessLiveness.label(),
        leaseMillis,
        ProcessLiveness.machine(),
        ProcessLiveness.self(),
        false);
  }

  /** Returns a new holder that is about to start a command. */
  public static Holder ofCommand(String id, long leaseMillis) {
    return new Holder(
        id,
        ProcessLiveness.label(),
        leaseMillis,
        ProcessLiveness.machine(),
        ProcessLiveness.starting(),
        true);
  }

  public static String newId() {
    return UUID.randomUUID().toString();
  }

  Holder withTrace(String newTrace) {
    return new Holder(id, label, leaseMillis, machine, newTrace, runsCommand);
  }

  /** Returns this holder as a waiter, which has started no command that could outlive it. */
  Holder waiting() {
    return new Holder(id, label, leaseMillis, machine, trace, false);
  }

  public boolean isOn(String otherMachine) {
    return !machine.isEmpty() && machine.equals(otherMachine);
  }

  static Holder decode(Decoder in) {
    return new Holder(in.text(), in.text(), in.number(), in.text(), in.text(), in.flag());
  }

  Encoder encode(Encoder out) {
    return out.text(id).text(label).number(leaseMillis).text(machine).text(trace).flag(runsCommand);
  }
}
