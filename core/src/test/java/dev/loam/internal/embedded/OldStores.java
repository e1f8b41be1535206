package dev.loam.internal.embedded;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.loam.FakeClock;
import dev.loam.Key;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.storage.checkpoint.Manifest;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.DiskFile;
import dev.loam.internal.storage.disk.LocalDisk;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Member;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.storage.tree.Tree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * Stores of format 1, and ways to compare them. Beside the one from {@link FormatSample} there are
 * three that Loam 0.1.0 wrote like this:
 *
 * <pre>
 * seq -f '"%05g":{"n":1}' 0 16999 | paste -sd, | sed 's/.&#42;/{&amp;}/' &gt;wide.json
 * export LOAM_STORE=wide
 * loam wide --import wide.json; loam --compact
 * seq -f 'wide %05g m = new' 0 10 16999 | loam --batch
 * seq -f '-r wide %05g --del' 5 100 16999 | loam --batch
 * seq -f 'wide %05g n = changed' 10 5000 16999 | loam --batch
 * export LOAM_STORE=erasing
 * loam kept = 1; loam --backup backup
 * loam --ttl 1s brief = secret; sleep 2
 * for i in $(seq 12); do loam kept = $i; done
 * jar -cMf format-1-cases.zip wide backup erasing
 * </pre>
 */
final class OldStores {
  /** Where tests write. No sample holds it. */
  static final Key NEW = Key.of("new");

  private static final Set<String> SHARED = Set.of(LocalDisk.HINTS_FILE, LocalDisk.LOCK_FILE);

  final FakeClock clock = new FakeClock();
  private final Settings settings = Settings.DEFAULTS.withClock(clock);

  OldStores() {
    clock.advance(FormatSample.AGE);
  }

  /** Copies a store without its shared header, which a power cut may lose too. */
  static void unpack(String store, Disk disk) throws IOException {
    String archive = store.equals("sample") ? "format-1.zip" : "format-1-cases.zip";
    String prefix = store.equals("sample") ? "" : store + "/";
    disk.createDirectory();
    try (disk;
        ZipInputStream zip = new ZipInputStream(OldStores.class.getResourceAsStream(archive))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        String name = entry.getName().substring(entry.getName().indexOf('/') + 1);
        if (entry.getName().startsWith(prefix) && !name.isEmpty() && !SHARED.contains(name)) {
          disk.replace(name, zip.readAllBytes());
        }
      }
    }
  }

  Store open(Disk disk) {
    return new BackedStore(Embedded.open(disk, settings, OpenMode.SHORT_LIVED));
  }

  static int formatOf(Disk disk) throws IOException {
    return Manifest.read(disk).format();
  }

  /** Returns the data files by name, with one character for each byte. */
  static Map<String, String> filesOf(Disk disk) throws IOException {
    Map<String, String> files = new TreeMap<>();
    for (String name : disk.list()) {
      if (!SHARED.contains(name)) {
        try (DiskFile file = disk.open(name)) {
          byte[] bytes = new byte[(int) file.size()];
          file.read(0, bytes, 0, bytes.length);
          files.put(name, new String(bytes, ISO_8859_1));
        }
      }
    }
    return files;
  }

  /** Returns all that a command or a replay can learn of each member, apart from {@link #NEW}. */
  List<String> describe(Disk disk) {
    EmbeddedEngine engine = EmbeddedEngine.open(disk, settings, OpenMode.SHORT_LIVED);
    try {
      List<String> lines = new ArrayList<>();
      Tree tree = engine.current();
      describe(tree, tree.space(true), "system", lines);
      describe(tree, tree.space(false), "", lines);
      return lines;
    } finally {
      engine.close();
    }
  }

  private static void describe(Tree tree, Branch parent, String path, List<String> lines) {
    Member.Cursor members = tree.members(parent, Member.NO_BYTES);
    for (Member member = members.next(); member != null; member = members.next()) {
      String name = path + "/" + new String(member.name, ISO_8859_1);
      if (name.equals("/new")) {
        continue;
      }
      lines.add(name + " " + member.weight() + " " + Arrays.hashCode(member.bytes()));
      if (member instanceof Node node) {
        lines.add(name + List.of(node.type, node.version, node.revision, node.bornRevision));
        lines.add(name + Arrays.asList(node.modifiedMillis, node.deadline, node.dueMillis));
      }
      if (member instanceof Branch branch) {
        lines.add(name + List.of(branch.size, branch.expiringBeneath, branch.implicit));
        lines.add(name + List.of(branch.head, branch.tail));
        describe(tree, branch, name, lines);
      }
    }
  }
}
