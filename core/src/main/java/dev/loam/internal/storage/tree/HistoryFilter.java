package dev.loam.internal.storage.tree;

import dev.loam.Value;
import dev.loam.internal.storage.history.Chunk;
import dev.loam.internal.storage.history.EntryHead;
import dev.loam.internal.storage.history.EntryStream;
import dev.loam.internal.storage.history.Floor;
import dev.loam.internal.storage.history.HistoryEdit;
import dev.loam.internal.storage.history.HistoryEntry;
import dev.loam.internal.storage.history.HistoryLedger;
import dev.loam.internal.storage.history.HistoryRecords;
import dev.loam.internal.storage.history.HistoryTombstone;
import dev.loam.internal.storage.history.Moment;
import dev.loam.internal.storage.history.NameTags;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.Layers;
import dev.loam.internal.storage.layer.MergeCursor;
import dev.loam.internal.storage.layer.Names;
import dev.loam.internal.storage.layer.RecordBuilder;
import dev.loam.internal.value.codec.Encoder;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Takes out of the history's records, as they are written again, what no reader is shown any more.
 * Every merge drops what lies below the floors. Erasure also takes out what has expired: the old
 * content, and the names in every entry about it. What is left of those only links the chains.
 */
public final class HistoryFilter {
  private static final int SUSPECT_BITS = 1 << 23;

  private final Past past;
  private final long horizonMillis;
  private final RecordBuilder builder = new RecordBuilder();
  private final LayerRecord rewritten = new LayerRecord();
  private final Encoder buffer = new Encoder();

  /** A Bloom filter of the keys at and beneath which something has expired. */
  private final BitSet suspects = new BitSet(0);

  private long firstSuspectRevision = Long.MAX_VALUE;
  private boolean suspectsOtherRecords;

  public HistoryFilter(Tree tree) {
    this.past = new Past(tree, 0);
    this.horizonMillis = past.nowMillis();
  }

  /**
   * Returns a tree as a backup holds it: no reader sees any history in it, and its trash is gone.
   */
  public static Tree withoutHistory(Tree tree) {
    if (tree.layers().find(HistoryRecords.LEDGER, HistoryLedger.NAME) == null) {
      return tree;
    }
    Draft draft = new Draft(tree.frozen());
    draft.begin(tree.modifiedMillis());
    draft.apply(Change.of(new HistoryEdit.StartAfresh()));
    if (Trash.weight(tree) > 0) {
      draft.apply(Change.of(Change.Kind.DISCARD, Trash.AREA));
    }
    return draft.finish();
  }

  /** Returns the time by which whatever has expired can be erased. */
  public long horizonMillis() {
    return horizonMillis;
  }

  /** Makes this filter erase too. The layers must have every chunk that is due. */
  public void prepareErasure(Layers due) {
    MergeCursor chunks = due.members(HistoryRecords.CHUNKS);
    for (LayerRecord chunk = chunks.next(); chunk != null; chunk = chunks.next()) {
      byte[] entries = isDue(chunk) ? HistoryRecords.content(chunk) : Member.NO_BYTES;
      for (int at = 0; at < entries.length; at += EntryHead.bytesAt(entries, at)) {
        HistoryEntry entry = new HistoryEntry(entries, at);
        if (entry.dueMillis() <= horizonMillis) {
          suspect(entry);
        }
      }
    }
    if (firstSuspectRevision != Long.MAX_VALUE) {
      suspectMovedBranches();
    }
  }

  /** What has expired may have been moved, and then has a past under its earlier keys too. */
  private void suspectMovedBranches() {
    MergeCursor chunks = past.entries.chunksFrom(new Moment(firstSuspectRevision, 0));
    for (LayerRecord chunk = chunks.next(); chunk != null; chunk = chunks.next()) {
      byte[] entries = HistoryRecords.content(chunk);
      for (int at = 0; at < entries.length; at += EntryHead.bytesAt(entries, at)) {
        if (EntryHead.hasDestinationAt(entries, at)) {
          suspectKeyOf(new HistoryEntry(entries, at));
        }
      }
    }
  }

  private void suspectKeyOf(HistoryEntry entry) {
    long hash = 0;
    for (long tag : entry.tags()) {
      hash = hash * 31 + tag;
    }
    suspects.set(bitOf(hash));
  }

  private void suspect(HistoryEntry entry) {
    suspectKeyOf(entry);
    long since = entry.revision;
    if (ReplacedMember.read(entry, Member.NO_BYTES) instanceof Node old) {
      boolean isRemoval = Change.Kind.withCode(entry.kind).isRemoval();

      since = isRemoval || old instanceof Branch ? old.bornRevision : old.ownRevision();
    }
    firstSuspectRevision = Math.min(firstSuspectRevision, since);
  }

  private static int bitOf(long hash) {
    return (int) (hash ^ hash >>> 29) & (SUSPECT_BITS - 1);
  }

  private boolean isSuspect(long[] tags) {
    long hash = 0;
    for (long tag : tags) {
      hash = hash * 31 + tag;
      if (suspects.get(bitOf(hash))) {
        return true;
      }
    }
    return false;
  }

  /** Starts a walk over the chunks in which erasure may find names. */
  public MergeCursor suspectChunks(Layers some) {
    return new EntryStream(some).chunksFrom(new Moment(firstSuspectRevision, 0));
  }

  /** Returns whether erasure changes a chunk. */
  public boolean erasesFrom(LayerRecord chunk) {
    boolean changes = false;
    byte[] entries = HistoryRecords.content(chunk);
    for (int at = 0; at < entries.length; at += EntryHead.bytesAt(entries, at)) {
      HistoryEntry entry = new HistoryEntry(entries, at);
      int depth = readableDepth(entry);
      boolean losesContent = depth < entry.depth && holdsContent(entry);
      suspectsOtherRecords |=
          (losesContent && entry.has(EntryHead.CONTENT_APART))
              || (depth < entry.depth - 1
                  && entry.heldBytes > 0
                  && entry.endMillis > horizonMillis);
      changes |= losesContent || depth < entry.readableNames().length;
    }
    return changes;
  }

  /** Returns whether tombstones or large contents may have to go too, wherever they lie. */
  public boolean suspectsOtherRecords() {
    return suspectsOtherRecords;
  }

  private static boolean holdsContent(HistoryEntry entry) {
    return entry.oldAt() < entry.end && !entry.has(EntryHead.SAME_CONTENT | EntryHead.ENDED);
  }

  private boolean isDue(LayerRecord record) {
    return HistoryRecords.dueMillis(record) <= horizonMillis;
  }

  /**
   * Returns a record as it is to be written, which is good until the next call, or null for none.
   */
  public @Nullable LayerRecord apply(LayerRecord record) {
    if (record.parent == HistoryRecords.CHUNKS) {
      return filterChunk(record);
    } else if (isDue(record)) {
      return null;
    } else if (record.parent == HistoryRecords.CONTENTS) {
      HistoryEntry entry = past.entry(Moment.named(record.name()));
      return entry == null || entry.has(EntryHead.ENDED) || readableDepth(entry) < entry.depth
          ? null
          : record;
    }
    Moment removal = HistoryTombstone.of(record).removal();
    if (removal.revision() > past.floors.highest() && removal.revision() < firstSuspectRevision) {
      return record;
    }
    long[] tags = NameTags.split(HistoryRecords.content(record));
    HistoryEntry entry = isSuspect(tags) ? past.entry(removal) : null;
    boolean hasLostParent = entry != null && past.visibleDepth(entry) < entry.depth - 1;
    return past.floors.at(tags).keeps(removal.revision()) && !hasLostParent ? record : null;
  }

  /** Returns whether the floors leave a chunk or a content, and all later ones, as they are. */
  public boolean keepsAllFrom(LayerRecord record) {
    long firstRevision =
        record.parent == HistoryRecords.CONTENTS
            ? Moment.named(record.name()).revision()
            : Chunk.firstRevision(record);
    return firstRevision > past.floors.highest() && !past.floors.hidesSomething(firstRevision);
  }

  /** Returns whether the floors keep any entry of a chunk, or the entry of a content. */
  public boolean keepsAnyOf(LayerRecord record) {
    if (record.parent == HistoryRecords.CONTENTS) {
      return past.entry(Moment.named(record.name())) != null;
    }
    byte[] entries = HistoryRecords.content(record);
    for (int at = 0; at < entries.length; at += EntryHead.bytesAt(entries, at)) {
      HistoryEntry entry = new HistoryEntry(entries, at);
      if (past.floors.at(entry).keeps(entry.revision)) {
        return true;
      }
    }
    return false;
  }

  private @Nullable LayerRecord filterChunk(LayerRecord record) {
    long lastRevision = Names.number(record.array, record.nameAt);
    if (lastRevision <= past.floors.lowest()) {
      return null;
    } else if (lastRevision < firstSuspectRevision && keepsAllFrom(record)) {
      return record;
    }
    byte[] entries = HistoryRecords.content(record);
    Chunk chunk = new Chunk(buffer);
    for (int at = 0; at < entries.length; at += EntryHead.bytesAt(entries, at)) {
      HistoryEntry entry = new HistoryEntry(entries, at);
      Floor floor = past.floors.at(entry);
      if (floor.keeps(entry.revision)) {
        copy(entry, floor);
        chunk.note(entry);
      }
    }
    return chunk.isEmpty() ? null : chunk.build(builder, record.name()).showIn(rewritten);
  }

  private void copy(HistoryEntry entry, Floor floor) {
    int readableDepth = readableDepth(entry);
    boolean isErased =
        (entry.revision >= firstSuspectRevision && entry.dueMillis() <= horizonMillis)
            || (readableDepth < entry.depth && holdsContent(entry));
    byte[] pruned = isErased ? null : pruned(entry, floor);
    if (!isErased && pruned == null && readableDepth == entry.depth) {
      buffer.raw(entry.array, entry.at, entry.end - entry.at);
      return;
    }
    entry.flags |= isErased ? EntryHead.ENDED | EntryHead.ERASED : 0;
    int start = entry.rewrite(buffer, readableDepth);
    int end = isErased || pruned != null ? ReplacedMember.contentAt(entry) : entry.end;
    buffer.raw(entry.array, entry.oldAt(), end - entry.oldAt());
    if (pruned != null) {
      buffer.raw(pruned, 0, pruned.length);
    }
    EntryHead.seal(buffer, start);
  }

  /**
   * Returns how many of an entry's names stay: those that lead to something that has not expired.
   */
  private int readableDepth(HistoryEntry entry) {
    boolean mayHaveEnded = entry.revision >= firstSuspectRevision && isSuspect(entry.tags());
    return mayHaveEnded ? past.visibleDepth(entry) : entry.depth;
  }

  private static boolean isObject(Branch branch) {
    return branch.type == Value.Type.OBJECT;
  }

  /**
   * Returns an entry's packed members without those that were forgotten, or null if it has none.
   */
  private byte @Nullable [] pruned(HistoryEntry entry, Floor floor) {
    long before = entry.revision - 1;
    if (!floor.hidesSomething(before)
        || !(ReplacedMember.read(entry, Member.NO_BYTES) instanceof Branch old)
        || !isObject(old)
        || old.length == 0) {
      return null;
    }
    Encoder out = new Encoder(old.length);
    prune(old, floor, before, out);
    return out.toByteArray();
  }

  /** Writes the members that are not hidden, and returns how many they are. */
  private static int prune(Branch object, Floor floor, long revision, Encoder out) {
    int count = 0;
    Member.Cursor members = new PackedMembers(object, Member.NO_BYTES);
    for (Member member = members.next(); member instanceof Node node; member = members.next()) {
      Floor own = floor.member(node.name);
      if (own.isWhollyHidden(revision)) {
        continue;
      }
      count++;
      out.bytes(node.name).choice(node.type);
      if (node instanceof Branch child && isObject(child)) {
        Encoder inner = new Encoder(child.length);
        out.number(prune(child, own, revision, inner)).raw(inner.array(), 0, inner.size());
      } else {
        out.number(node instanceof Branch list ? list.size : node.length);
        out.raw(node.array, node.from, node.length);
      }
    }
    return count;
  }
}
