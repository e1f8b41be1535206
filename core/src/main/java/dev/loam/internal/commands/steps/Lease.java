package dev.loam.internal.commands.steps;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.LeaseTerm;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;

/**
 * One holder's right to run a step.
 *
 * @param fence the fencing token, which is higher than that of any earlier lease in the store. An
 *     entry of a {@link WaitQueue} has none.
 * @param runId stays the same from attempt to attempt, until one succeeds
 * @param attempt counted from 1, since the last success
 */
public record Lease(
    StepRequest request,
    Holder holder,
    long fence,
    String runId,
    long attempt,
    long startedMillis,
    long renewedMillis) {
  static final long NO_FENCE = 0;

  public Key key() {
    return request.key();
  }

  /** Returns when a caller that cannot see the holder's processes may take over. */
  public long expiresMillis() {
    return new LeaseTerm(renewedMillis, holder.leaseMillis()).expiresMillis();
  }

  /** Returns whether people are told that it runs, given the holders that are known to be dead. */
  boolean isRunning(long nowMillis, List<String> dead) {
    return nowMillis < expiresMillis() && !dead.contains(holder.id());
  }

  /** Returns whether the lease has expired, as far as a caller on that machine is concerned. */
  boolean hasLapsed(long nowMillis, String callersMachine) {
    return nowMillis >= expiresMillis() && !(holder.runsCommand() && holder.isOn(callersMachine));
  }

  /** Returns whether the clock has been set back so far that the lease would last much too long. */
  boolean isFromTheFuture(long nowMillis) {
    return renewedMillis > nowMillis + holder.leaseMillis() / 10;
  }

  Lease renewed(Holder by, long nowMillis) {
    return new Lease(request, by, fence, runId, attempt, startedMillis, nowMillis);
  }

  /** Returns the refusal that another caller gets. */
  public LoamException busy() {
    String claim = fence == NO_FENCE ? " is next in line for it" : " holds it";
    return new LoamException(
        LoamException.Kind.BUSY,
        key() + " is busy: " + Value.of(holder.label()) + claim + "; wait, or try again later");
  }

  static List<Lease> storedIn(LiveNode record) {
    byte[] bytes = record.bytes();
    return decodeAll(Decoder.trusted(bytes, 0, bytes.length));
  }

  static List<Lease> decodeAll(Decoder in) {
    List<Lease> leases = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      leases.add(
          new Lease(
              StepRequest.decode(in),
              Holder.decode(in),
              in.number(),
              in.text(),
              in.number(),
              in.number(),
              in.number()));
    }
    return leases;
  }

  static Value encodeAll(Encoder out, List<Lease> leases) {
    return Packed.scalar(Value.Type.BYTES, writeAll(out, leases).toByteArray());
  }

  static Encoder writeAll(Encoder out, List<Lease> leases) {
    out.number(leases.size());
    for (Lease lease : leases) {
      lease.holder.encode(lease.request.encode(out)).number(lease.fence).text(lease.runId);
      out.number(lease.attempt).number(lease.startedMillis).number(lease.renewedMillis);
    }
    return out;
  }
}
