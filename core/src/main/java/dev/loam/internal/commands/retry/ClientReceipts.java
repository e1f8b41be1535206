package dev.loam.internal.commands.retry;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LifetimeEdits;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.SystemKeys;
import dev.loam.internal.value.Packed;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the store remembers of one client's numbered writes, as one command sees it.
 *
 * <pre>
 * retries CLIENT floor            the client has the outcome of every write before this one
 * retries CLIENT PAGE SEQUENCE    a receipt
 * </pre>
 *
 * A write costs one change here. A lone write replaces the client's whole record; pipelined ones
 * each add a receipt, and those are dropped a page at a time.
 */
final class ClientReceipts {
  /**
   * The receipts of a client that has vanished are kept at least this long after its last write.
   */
  static final long MEMORY_MILLIS = 12 * 60 * 60 * 1000L;

  private static final Lifetime LIFETIME = new Lifetime(Lifetime.Kind.TTL, 2 * MEMORY_MILLIS);
  private static final Key AREA = SystemKeys.of("retries");
  private static final String FLOOR = "floor";
  private static final int PAGE_RECEIPTS = 256;

  private final Context context;
  private final Key key;

  /** Found once, because a walk from the root for each question would cost more than the write. */
  private final @Nullable LiveNode before;

  private final long floor;
  private final long expiresMillis;

  ClientReceipts(Context context, long client) {
    this.context = context;
    this.key = AREA.child(Long.toHexString(client));
    this.before = context.inspect(key);
    LiveNode stored = member(before, FLOOR);
    this.floor = stored == null ? 0 : stored.value().asLong();
    this.expiresMillis = stored == null ? 0 : stored.expiresMillis();
  }

  boolean exists() {
    return floor > 0;
  }

  long floor() {
    return floor;
  }

  /** Returns the outcome of a write, or null if there is no receipt for it. Ask before any edit. */
  @Nullable Value outcome(long sequence) {
    return has(sequence) ? Receipt.find(context, receiptKey(sequence)) : null;
  }

  /** Returns whether there is a receipt for a write. Ask before any edit. */
  boolean has(long sequence) {
    return member(member(before, pageName(sequence)), Long.toString(sequence)) != null;
  }

  /** Stores the scalar of a receipt, and returns its key. */
  Key add(long sequence, Value scalar, long oldestAwaited) {
    Key receiptKey = receiptKey(sequence);
    if (oldestAwaited == sequence) {
      // Writes apply in order, so none after this one has a receipt yet.
      Value page = Value.object(Map.of(Long.toString(sequence), scalar));
      replace(Map.of(FLOOR, Value.of(sequence), pageName(sequence), page));
    } else {
      if (oldestAwaited / PAGE_RECEIPTS > floor / PAGE_RECEIPTS) {
        dropPagesBefore(oldestAwaited);
      }
      context.edit().put(receiptKey, scalar, null);
      if (expiresMillis - context.nowMillis() < MEMORY_MILLIS) {
        LifetimeEdits.setLifetime(context, key, LIFETIME);
      }
    }
    return receiptKey;
  }

  /** Drops every receipt, and keeps only enough to reject writes before the given one. */
  void closeBefore(long sequence) {
    replace(Map.of(FLOOR, Value.of(Math.max(floor, sequence))));
  }

  void delete() {
    context.edit().delete(key);
  }

  private void replace(Map<String, Value> members) {
    context.edit().put(key, Value.object(members), LIFETIME);
  }

  private void dropPagesBefore(long sequence) {
    List<Key> pages = new ArrayList<>();
    LiveNode receipts = context.inspect(key);
    for (LiveNode.Walk walk = receipts == null ? null : receipts.children();
        walk != null && walk.next(); ) {
      Key member = Packed.child(key, walk.name());
      String name = member.name(key.size());
      if (!name.equals(FLOOR) && Long.parseLong(name) < sequence / PAGE_RECEIPTS) {
        pages.add(member);
      }
    }
    for (Key page : pages) {
      context.edit().delete(page);
    }
    context.edit().put(key.child(FLOOR), Value.of(sequence), null);
  }

  private static @Nullable LiveNode member(@Nullable LiveNode parent, String name) {
    return parent == null ? null : parent.member(name.getBytes(US_ASCII));
  }

  private Key receiptKey(long sequence) {
    return key.child(pageName(sequence)).child(Long.toString(sequence));
  }

  private static String pageName(long sequence) {
    return Long.toString(sequence / PAGE_RECEIPTS);
  }
}
