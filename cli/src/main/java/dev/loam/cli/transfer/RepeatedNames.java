package dev.loam.cli.transfer;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the members of a file that a later member of the same name overrides. They must be known
 * before the first commit, since no later commit could bring back what one of them had replaced.
 *
 * <p>An object can have more names than the heap holds. Those are spilled to temporary files by
 * their hashes, so that equal names meet in one file, and the files are compared one at a time.
 */
final class RepeatedNames implements AutoCloseable {
  /** A prime, because the hashes of similar names often share their low bits. */
  private static final int SPILL_FILES = 251;

  private static final int SPILL_BUFFER_BYTES = 32 << 10;
  private static final int PAGE_BITS = 1 << 16;

  /** How a name is written. To YAML, {@code 1} and {@code "1"} are different keys. */
  enum Spelling {
    QUOTED,
    PLAIN,
    SYMBOL
  }

  /** One member, numbered in the order of the whole file. */
  record Member(String name, long number, Spelling spelling) {}

  private final Source source;
  private final Map<Long, BitSet> overriddenByPage = new HashMap<>();
  private final @Nullable SpillFile[] spillFiles = new SpillFile[SPILL_FILES];
  private boolean needsComparing;
  private boolean isComplete;

  RepeatedNames(Source source) {
    this.source = source;
  }

  /** Notes that a member overrides the earlier one of its name. */
  void override(Member earlier, Member later) {
    if (earlier.spelling() != later.spelling()) {
      throw LoamException.invalid(
          "the name "
              + Value.of(later.name())
              + " stands twice, for keys spelled differently; rename one");
    }
    overriddenByPage
        .computeIfAbsent(earlier.number() / PAGE_BITS, page -> new BitSet())
        .set((int) (earlier.number() % PAGE_BITS));
  }

  /** Notes a member for which its object has no room, to be compared in {@link #complete}. */
  void spill(ObjectNames object, Member member) {
    if (isComplete) {
      return;
    }
    needsComparing |= !object.isAscending();
    int index = Math.floorMod(member.name().hashCode() + object.number, SPILL_FILES);
    try {
      SpillFile file = spillFiles[index];
      if (file == null) {
        file = new SpillFile();
        spillFiles[index] = file;
      }
      file.add(object.number, member);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Ends a pass over the file. All repeats are known after the first. */
  void complete() throws IOException {
    for (SpillFile file : spillFiles) {
      if (file != null && needsComparing) {
        file.compareNames();
      }
    }
    close();
    isComplete = true;
  }

  boolean isEmpty() {
    return overriddenByPage.isEmpty();
  }

  boolean isOverridden(Member member) {
    BitSet page = isEmpty() ? null : overriddenByPage.get(member.number() / PAGE_BITS);
    return page != null && page.get((int) (member.number() % PAGE_BITS));
  }

  @Override
  public void close() throws IOException {
    for (SpillFile file : spillFiles) {
      if (file != null && file.channel != null) {
        file.channel.close();
      }
    }
    Arrays.fill(spillFiles, null);
  }

  /** Members in a buffer, and a file for those that have overflowed it. */
  private final class SpillFile {
    private final Encoder buffer = new Encoder();
    private @Nullable FileChannel channel;

    void add(long object, Member member) throws IOException {
      buffer.number(object).text(member.name()).number(member.number()).choice(member.spelling());
      if (buffer.size() >= SPILL_BUFFER_BYTES) {
        channel = channel == null ? source.temporaryFile() : channel;
        Channels.newOutputStream(channel).write(buffer.array(), 0, buffer.size());
        buffer.truncate(0);
      }
    }

    void compareNames() throws IOException {
      Map<Long, Map<String, Member>> objects = new HashMap<>();
      if (channel != null) {
        compare(Channels.newInputStream(channel.position(0)).readAllBytes(), objects);
      }
      compare(buffer.toByteArray(), objects);
    }

    private void compare(byte[] members, Map<Long, Map<String, Member>> objects) {
      Spelling[] spellings = Spelling.values();
      for (Decoder in = Decoder.trusted(members, 0, members.length); in.hasMore(); ) {
        Map<String, Member> byName = objects.computeIfAbsent(in.number(), o -> new HashMap<>());
        Member member = new Member(in.text(), in.number(), in.choice(spellings));
        Member earlier = byName.put(member.name(), member);
        if (earlier != null) {
          override(earlier, member);
        }
      }
    }
  }
}
