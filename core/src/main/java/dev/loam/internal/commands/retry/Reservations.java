package dev.loam.internal.commands.retry;

import static java.util.Objects.requireNonNull;

import dev.loam.ConflictException;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LeaseTerm;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.ReadCommand;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.SystemKeys;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The commands that keep an optimistic transaction from starving. After repeated conflicts it
 * reserves the keys that it needs and waits for the earlier reservations of them. Meanwhile other
 * updates that change those keys fail with a conflict. The queue lies in the tree, so it holds
 * across processes and a cluster's nodes.
 *
 * <p>Safety never rests on a reservation, which expires if its holder dies. Each scope of access
 * has a queue of its own, so that a token for a subtree holds up only other tokens for that
 * subtree.
 */
public final class Reservations {
  /** The longest that a holder which has died can hold up other updates. */
  public static final long MAX_LEASE_MILLIS = 60_000;

  private static final int MAX_ID_CHARACTERS = 64;

  /** Every other update's commit checks each reserved key, so more are reserved as one subtree. */
  private static final int MAX_KEYS = 16;

  private Reservations() {}

  /**
   * A stored reservation.
   *
   * @param arrival a number above those of the reservations that were there when it was made
   */
  private record Reservation(
      String id, long arrival, long renewedMillis, long leaseMillis, List<Key> keys) {
    static Reservation decode(Decoder in) {
      return new Reservation(in.text(), in.number(), in.signed(), in.number(), decodeKeys(in));
    }

    void store(Context context) {
      Encoder out =
          new Encoder().text(id).number(arrival).signed(renewedMillis).number(leaseMillis);
      encodeKeys(out, keys);
      Lifetime lease = new Lifetime(Lifetime.Kind.TTL, leaseMillis);
      context.edit().put(queueKey(context).child(id), Value.of(out.toByteArray()), lease);
    }

    boolean needsRenewal(Context context) {
      return context.nowMillis() - renewedMillis > leaseMillis / 2;
    }

    boolean overlaps(Reservation other) {
      for (Key mine : keys) {
        for (Key theirs : other.keys) {
          if (mine.startsWith(theirs) || theirs.startsWith(mine)) {
            return true;
          }
        }
      }
      return false;
    }
  }

  /** The live reservations of the caller's scope. */
  private record Queue(List<Reservation> reservations) {
    static Queue of(Context context) {
      LiveNode stored = context.inspect(queueKey(context));
      if (stored == null) {
        return new Queue(List.of());
      }
      List<Reservation> reservations = new ArrayList<>();
      for (LiveNode.Walk walk = stored.children(); walk.next(); ) {
        byte[] bytes = walk.member().bytes();
        Reservation reservation = Reservation.decode(Decoder.trusted(bytes, 0, bytes.length));
        if (new LeaseTerm(reservation.renewedMillis, reservation.leaseMillis)
            .isLive(context.nowMillis())) {
          reservations.add(reservation);
        }
      }
      return new Queue(reservations);
    }

    @Nullable Reservation find(String id) {
      for (Reservation reservation : reservations) {
        if (reservation.id.equals(id)) {
          return reservation;
        }
      }
      return null;
    }

    long nextArrival() {
      return reservations.stream().mapToLong(Reservation::arrival).max().orElse(0) + 1;
    }

    long countAhead(Reservation own) {
      return reservations.stream().filter(p -> p.arrival < own.arrival && p.overlaps(own)).count();
    }

    /**
     * Returns the reserved keys that the current commit has changed. Only the reservations ahead of
     * {@code own} count, or all of them if that is null.
     */
    List<Key> changedKeys(Context context, @Nullable Reservation own) {
      List<Key> changed = new ArrayList<>(0);
      for (Reservation reservation : reservations) {
        if (own == null || reservation.arrival < own.arrival) {
          for (Key key : reservation.keys) {
            LiveNode node = context.inspect(key);
            if (node != null && node.revision() == context.revision()) {
              changed.add(key);
            }
          }
        }
      }
      return changed;
    }
  }

  private static Key queueKey(Context context) {
    return SystemKeys.recordOf("reservations", context.access().scope());
  }

  public static List<Key> decodeKeys(Decoder in) {
    List<Key> keys = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      keys.add(in.key());
    }
    return keys;
  }

  private static void encodeKeys(Encoder out, List<Key> keys) {
    out.number(keys.size());
    for (Key key : keys) {
      out.key(key);
    }
  }

  /** Returns the keys, or their nearest common ancestor if there are many. */
  private static List<Key> atMostMaxKeys(Collection<Key> keys) {
    if (keys.size() <= MAX_KEYS) {
      return List.copyOf(keys);
    }
    Key ancestor = keys.iterator().next();
    for (Key key : keys) {
      while (!key.startsWith(ancestor)) {
        ancestor = ancestor.parent();
      }
    }
    return List.of(ancestor);
  }

  private static void checkId(String id) {
    if (id.isEmpty() || id.length() > MAX_ID_CHARACTERS) {
      throw LoamException.invalid(
          "a reservation's id must have from 1 to " + MAX_ID_CHARACTERS + " characters");
    }
  }

  /**
   * Joins the queue, or keeps a place in it, and gives the number of reservations to wait for. A
   * reservation at the front is not renewed, so nobody can stay there for ever.
   */
  public record Reserve(String id, long leaseMillis, List<Key> keys)
      implements WriteCommand<Long>, Returns.OfLong {
    public Reserve {
      checkId(id);
      if (leaseMillis < 1 || leaseMillis > MAX_LEASE_MILLIS) {
        throw LoamException.invalid("a reservation's lease must be from 1ms to 1m");
      }
      keys = atMostMaxKeys(keys);
    }

    @Override
    public Long run(Context context) {
      context.access().checkWrite(context.access().scope());
      keys.forEach(context.access()::checkRead);
      Queue queue = Queue.of(context);
      Reservation old = queue.find(id);
      long arrival = old == null ? queue.nextArrival() : old.arrival;
      Reservation reservation =
          new Reservation(id, arrival, context.nowMillis(), leaseMillis, keys);
      long ahead = queue.countAhead(reservation);
      if (old == null || (ahead > 0 && old.needsRenewal(context))) {
        reservation.store(context);
      }
      return ahead;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.RESERVE.writeTo(out).text(id).number(leaseMillis);
      encodeKeys(out, keys);
    }
  }

  /** Gives what {@link Reserve} would without a commit, unless that has something to store. */
  public record CountAhead(String id)
      implements ReadCommand<Optional<Long>>, Returns.OfOptionalLong {
    @Override
    public Optional<Long> run(Context context) {
      Queue queue = Queue.of(context);
      Reservation own = queue.find(id);
      if (own == null) {
        return Optional.empty();
      }
      long ahead = queue.countAhead(own);
      return ahead > 0 && own.needsRenewal(context) ? Optional.empty() : Optional.of(ahead);
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.COUNT_AHEAD.writeTo(out).text(id);
    }
  }

  /**
   * Ends a commit: with a conflict if it has changed what an earlier reservation holds, and else by
   * giving up its own, if it has one.
   */
  public record GiveWay(String id) implements WriteCommand<Void>, Returns.Nothing {
    /** Ends the commit of an update that has no reservation, and so gives way to all. */
    public static final GiveWay UNRESERVED = new GiveWay("");

    @Override
    public Void run(Context context) {
      Queue queue = Queue.of(context);
      Reservation own = queue.find(id);
      List<Key> changed = queue.changedKeys(context, own);
      if (!changed.isEmpty()) {
        throw new ConflictException(
            changed.get(0) + " is reserved by an update that came first; nothing was committed");
      }
      return own == null ? null : new Release(id).run(context);
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.GIVE_WAY.writeTo(out).text(id);
    }
  }

  /** Gives up a reservation, if there is one. */
  public record Release(String id) implements WriteCommand<Void>, Returns.Nothing {
    public Release {
      checkId(id);
    }

    @Override
    public Void run(Context context) {
      context.access().checkWrite(context.access().scope());
      context.edit().delete(queueKey(context).child(id));
      return null;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.RELEASE.writeTo(out).text(id);
    }
  }

  /**
   * In a transaction's session, gives the keys for it to reserve: those that it has read, and those
   * of other reservations that it has changed.
   */
  public record NeededKeys() implements ReadCommand<List<Key>> {
    @Override
    public List<Key> run(Context context) {
      Set<Key> keys = new LinkedHashSet<>(context.dependencies());
      keys.removeIf(key -> !key.startsWith(context.access().scope()));
      keys.addAll(Queue.of(context).changedKeys(context, null));
      return atMostMaxKeys(keys);
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.NEEDED_KEYS.writeTo(out);
    }

    @Override
    public Value encodeResult(List<Key> result) {
      Encoder out = new Encoder();
      encodeKeys(out, result);
      return Value.of(out.toByteArray());
    }

    @Override
    public List<Key> decodeResult(@Nullable Value encoded) {
      return decodeKeys(Decoder.of(Packed.bytes(requireNonNull(encoded))));
    }
  }
}
