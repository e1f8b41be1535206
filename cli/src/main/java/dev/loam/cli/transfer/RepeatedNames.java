package dev.loam.cli.transfer;

import dev.loam.LoamException;
import dev.loam.Value;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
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

  private static final int PAGE_BITS = 1 << 16;

  /** How a name is written. To YAML, {@code 1} and {@code "1"} are different keys. */
  enum Spelling {
    QUOTED,
    PLAIN,
    SYMBOL
  }

  /** One member, numbered in the order of the whole file. */
  record Member(long number, Spelling spelling) {}

  private final Source source;
  private final Map<Long, BitSet> overriddenByPage = new HashMap<>();
  private final Map<Integer, SpillFile> spillFiles = new HashMap<>();
  private boolean isComplete;

  RepeatedNames(Source source) {
    this.source = source;
  }

  /** Notes that a member overrides the earlier one of its name, if there is one. */
  void override(String name, @Nullable Member earlier, Member later) {
    if (earlier == null) {
      return;
    } else if (earlier.spelling() != later.spelling()) {
      throw LoamException.invalid(
          "the name " + Value.of(name) + " stands twice, for keys spelled differently; rename one");
    }
    overriddenByPage
        .computeIfAbsent(earlier.number() / PAGE_BITS, page -> new BitSet())
        .set((int) (earlier.number() % PAGE_BITS));
  }

  /** Notes a member of the object with this number, to be compared in {@link #complete}. */
  void spill(long object, String name, Member member) {
    if (isComplete) {
      return;
    }
    int index = Math.floorMod(name.hashCode() + object, SPILL_FILES);
    try {
      SpillFile file = spillFiles.get(index);
      if (file == null) {
        file = new SpillFile(source.temporaryFile());
        spillFiles.put(index, file);
      }
      file.add(object, name, member);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Ends a pass over the file. All repeats are known after the first. */
  void complete() throws IOException {
    for (SpillFile file : spillFiles.values()) {
      file.compareNames();
    }
    spillFiles.clear();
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
    for (SpillFile file : spillFiles.values()) {
      file.channel.close();
    }
  }

  private final class SpillFile {
    private final FileChannel channel;
    private final DataOutputStream out;
    private long count;

    SpillFile(FileChannel channel) {
      this.channel = channel;
      out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel)));
    }

    void add(long object, String name, Member member) throws IOException {
      out.writeLong(object);
      out.writeUTF(name);
      out.writeLong(member.number());
      out.writeUTF(member.spelling().name());
      count++;
    }

    void compareNames() throws IOException {
      out.flush();
      Map<Long, Map<String, Member>> objects = new HashMap<>();
      try (DataInputStream in =
          new DataInputStream(
              new BufferedInputStream(Channels.newInputStream(channel.position(0))))) {
        for (long i = 0; i < count; i++) {
          Map<String, Member> members =
              objects.computeIfAbsent(in.readLong(), o -> new HashMap<>());
          String name = in.readUTF();
          Member member = new Member(in.readLong(), Spelling.valueOf(in.readUTF()));
          override(name, members.put(name, member), member);
        }
      }
    }
  }
}
