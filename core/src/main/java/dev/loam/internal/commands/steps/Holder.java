package dev.loam.internal.commands.steps;

import dev.loam.LoamException;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;

/**
 * Who asks for a lease, or has one.
 *
 * @param id random, and new for each attempt. It makes a repeated request harmless.
 * @param label identifies the holder in messages and records
 * @param leaseMillis how long the lease lasts after each renewal
 * @param machine equal for holders that can see each other's processes; empty if unknown
 * @param trace what another process needs to find the holder's processes on that machine
 * @param runsCommand whether the work is a process, which may outlive the holder. To callers on the
 *     same machine such a lease ends with the processes, and never with time.
 */
public record Holder(
    String id, String label, long leaseMillis, String machine, String trace, boolean runsCommand) {
  private static final int MAX_ID_LENGTH = 64;
  private static final int MAX_TEXT_LENGTH = 256;

  public Holder {
    Limits.checkLease(leaseMillis);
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

  static List<String> decodeIds(Decoder in) {
    List<String> ids = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      ids.add(in.text());
    }
    return ids;
  }

  static Encoder encodeIds(Encoder out, List<String> ids) {
    out.number(ids.size());
    for (String id : ids) {
      out.text(id);
    }
    return out;
  }

  static Holder decode(Decoder in) {
    return new Holder(in.text(), in.text(), in.number(), in.text(), in.text(), in.flag());
  }

  Encoder encode(Encoder out) {
    return out.text(id).text(label).number(leaseMillis).text(machine).text(trace).flag(runsCommand);
  }
}
