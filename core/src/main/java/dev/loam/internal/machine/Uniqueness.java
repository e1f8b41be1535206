package dev.loam.internal.machine;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.FieldReader;
import dev.loam.internal.storage.tree.Holes;
import dev.loam.internal.storage.tree.Items;
import dev.loam.internal.storage.tree.Member;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.storage.tree.RangeWalk;
import dev.loam.internal.storage.tree.UniqueClaim;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.fields.Field;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Checks one {@link UniqueClaim}. That waits until a command has ended, so that one commit may swap
 * two members' values. Equal entries only make members suspects: their values decide.
 */
final class Uniqueness extends FieldReader {
  private final Context context;
  private final UniqueClaim claim;

  private Uniqueness(Context context, UniqueClaim claim) {
    super(context.draft, claim.collection());
    this.context = context;
    this.claim = claim;
  }

  /** Refuses the command if any of the draft's claims, from an index on, makes a duplicate. */
  static void checkFrom(Context context, int first) {
    List<UniqueClaim> claims = context.draft.uniqueClaims();
    // A transaction's trial run is checked as a whole, by its commit.
    if (context.isTrialRun()) {
      return;
    }
    BitSet lone = LoneClaims.among(claims.subList(first, claims.size()), context.draft);
    for (int i = first; i < claims.size(); i++) {
      if (!lone.get(i - first)) {
        new Uniqueness(context, claims.get(i)).check();
      }
    }
  }

  @Override
  protected boolean shows(Node stored) {
    return LiveNode.ifVisible(context, stored, stored.deadlineMillis(), 0, null) != null;
  }

  private void check() {
    int nameAt = claim.index().nameAt(claim.entry());
    byte[] own = Arrays.copyOfRange(claim.entry(), nameAt, claim.entry().length);
    byte[] end = Arrays.copyOf(claim.entry(), nameAt + 1);
    end[nameAt] = RangeWalk.END[0];
    RangeWalk entries = claim.index().walk(context.draft, Arrays.copyOf(end, nameAt), end, false);
    List<byte[]> outdated = new ArrayList<>(0);
    while (entries.next()) {
      byte[] entry = entries.name();
      byte[] other = Arrays.copyOfRange(entry, nameAt, entry.length);
      if (Arrays.equals(other, own) || hasCollectionExpired()) {
        continue;
      }
      if (haveSameValues(own, other)) {
        throw duplicate(own, other);
      } else if (find(other) instanceof Node node && node.dueMillis <= context.nowMillis()) {
        outdated.add(other);
      }
    }
    for (int i = 0; i < outdated.size() && collectionNow() != null; i++) {
      sweep(Packed.child(claim.key(), outdated.get(i)));
    }
  }

  private @Nullable Member find(byte[] name) {
    return context.draft.find(claim.collection(), name);
  }

  /** Returns the collection, unless the commit has since moved or replaced it. */
  private @Nullable Branch collectionNow() {
    return context.draft.trail(claim.key())[claim.key().size()] instanceof Branch branch
            && branch.number == claim.collection().number
        ? branch
        : null;
  }

  private boolean hasCollectionExpired() {
    boolean hasExpired = false;
    for (Node step : context.draft.trail(claim.key())) {
      hasExpired |= step != null && step.deadlineMillis() <= context.nowMillis();
    }
    return hasExpired && collectionNow() != null;
  }

  /** A renewal that is stored late would bring back a member whose value another has taken. */
  private void sweep(Key key) {
    Node node = requireNonNull(context.draft.node(key));
    if (node.deadlineMillis() <= context.nowMillis()) {
      context.edit().emit(Change.of(Change.Kind.EXPIRE, key));
    } else {
      Sweep.expired(context, key, Long.MAX_VALUE);
    }
  }

  private boolean haveSameValues(byte[] one, byte[] other) {
    for (Field field : claim.index().definition.fields()) {
      Set<ByteBuffer> texts = new HashSet<>();
      for (boolean hasIt = turnTo(find(one)) && read(field); hasIt && nextText(); ) {
        texts.add(ByteBuffer.wrap(text, textFrom, textTo - textFrom));
      }
      boolean isShared = false;
      for (boolean hasIt = turnTo(find(other)) && read(field); hasIt && !isShared && nextText(); ) {
        isShared = texts.contains(ByteBuffer.wrap(text, textFrom, textTo - textFrom));
      }
      if (!isShared) {
        return false;
      }
    }
    return true;
  }

  private LoamException duplicate(byte[] own, byte[] other) {
    return new LoamException(
        LoamException.Kind.DUPLICATE,
        describe(own)
            + " would have the same "
            + claim.index().definition.fieldNames()
            + " as "
            + describe(other)
            + ", and the policy's \"unique\" forbids that; change one of them");
  }

  private String describe(byte[] name) {
    Branch now = collectionNow();
    byte[] shown = name;
    if (claim.collection().type == Value.Type.LIST) {
      if (now == null) {
        return "an item of " + claim.key();
      }
      long position = Holes.positionOf(context.draft, now, Items.index(new Member(name)));
      shown = Long.toString(position).getBytes(US_ASCII);
    }
    Key key = Packed.child(claim.key(), shown);
    if (!key.startsWith(requireNonNull(context.edit().narrowestScope))) {
      return "a member outside the token's subtree";
    }
    // This notes its deadline, so that a stored reply does not keep the name for longer.
    context.find(key);
    return key.toString();
  }
}
