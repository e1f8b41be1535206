package dev.loam.internal.storage.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.FileNumbers;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Member;
import dev.loam.internal.storage.tree.Members;
import dev.loam.internal.storage.tree.Overlay;
import dev.loam.internal.storage.tree.Tree;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Opens whatever runs of a damaged checkpoint can be opened, for salvage. */
public final class SalvageRunReader {
  private SalvageRunReader() {}

  /**
   * Returns the tree that the runs hold. Where a part cannot be read, a walk passes a line to the
   * losses and goes on, so the totals in its branches cannot be trusted.
   */
  public static Tree open(Disk disk, Consumer<String> losses) throws IOException {
    List<String> names =
        disk.list().stream().filter(name -> FileNumbers.after(RunFile.PREFIX, name) > 0).toList();
    long revision = 0;
    try {
      Manifest manifest = Manifest.read(disk);
      if (manifest == null) {
        losses.accept(Manifest.FILE + " is missing; all runs in the directory are used");
      } else {
        names = manifest.runs().stream().map(Manifest.Entry::fileName).toList();
        revision = manifest.revision();
      }
    } catch (LoamException damage) {
      losses.accept(Manifest.FILE + " cannot be read; all runs in the directory are used");
    }
    List<RunFile> runs = new ArrayList<>();
    for (String name : names) {
      try {
        runs.add(new RunFile(disk, name));
      } catch (LoamException | NoSuchFileException damage) {
        losses.accept(
            name
                + " cannot be opened: the writes in it are lost, as far as the log no longer has them");
        revision = 0;
      }
    }
    runs.sort(
        Comparator.<RunFile>comparingLong(run -> run.revision)
            .thenComparingLong(run -> FileNumbers.after(RunFile.PREFIX, run.name)));
    Members layers = Members.none();
    for (RunFile run : runs) {
      Lenient root = new Lenient(Members.none(), run.name, List.of(), losses);
      layers = Overlay.of(root.over(root.attempt(run::members, Members.none()), null), layers);
      revision = Math.max(revision, run.revision);
    }
    return Tree.of(layers, revision);
  }

  /** Members that report what cannot be read and skip it. The path starts with the space's name. */
  private record Lenient(Members members, String run, List<String> path, Consumer<String> losses)
      implements Members {
    Lenient over(Members others, @Nullable String name) {
      List<String> longer = new ArrayList<>(path);
      if (name != null) {
        longer.add(name);
      }
      return new Lenient(others, run, longer, losses);
    }

    <T> T attempt(Supplier<T> read, T fallback) {
      try {
        return read.get();
      } catch (LoamException damage) {
        String place =
            path.isEmpty()
                ? "the root"
                : path.get(0).equals("u")
                    ? Key.of(path.subList(1, path.size())).toString()
                    : "Loam's own records";
        losses.accept(
            run
                + " cannot be read beneath "
                + place
                + ": members there are lost, or have older values");
        return fallback;
      }
    }

    @Override
    public @Nullable Member find(byte[] name) {
      return attempt(() -> Optional.ofNullable(members.find(name)), Optional.<Member>empty())
          .map(this::lenient)
          .orElse(null);
    }

    @Override
    public Cursor from(byte[] name) {
      Cursor cursor = attempt(() -> members.from(name), () -> null);
      Member unreadable = Member.tombstone(Member.NO_BYTES);
      return () -> {
        Optional<Member> next;
        do {
          next = attempt(() -> Optional.ofNullable(cursor.next()), Optional.of(unreadable));
        } while (next.orElse(null) == unreadable);
        return next.map(this::lenient).orElse(null);
      };
    }

    private Member lenient(Member member) {
      if (member.distant != null && attempt(member::bytes, Member.NO_BYTES).length == 0) {
        return Member.tombstone(member.name);
      }
      return member instanceof Branch branch
          ? branch.with(over(branch.members, new String(branch.name, UTF_8)))
          : member;
    }
  }
}
