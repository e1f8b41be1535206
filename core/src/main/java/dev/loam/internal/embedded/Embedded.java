package dev.loam.internal.embedded;

import dev.loam.LoamException;
import dev.loam.Settings;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.engine.LocalBackend;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.checkpoint.Manifest;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.internal.storage.disk.LocalDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Opens, creates and copies the store in a directory. */
public final class Embedded {
  /** A cold JVM replays this much in about the time that it takes to reach a server instead. */
  private static final int LONG_TAIL_BLOCKS = 256;

  private Embedded() {}

  /**
   * Opens a store for a program that keeps it open, with background threads for its maintenance.
   */
  public static Backend open(Path directory, Settings settings) {
    return open(LocalDisk.at(directory), settings, OpenMode.LONG_LIVED).kept();
  }

  /** Like {@link #open}, for writing much in one go. It merges less, and so reads more slowly. */
  public static Backend openToLoad(Path directory) {
    return open(LocalDisk.at(directory), Settings.DEFAULTS, OpenMode.LOADING).kept();
  }

  /** Like {@link #open}, but it creates the store, or migrates a writable one, at once. */
  public static LocalBackend openToServe(Path directory, Settings settings) {
    create(directory);
    EmbeddedEngine engine =
        EmbeddedEngine.open(LocalDisk.at(directory), settings, OpenMode.LONG_LIVED);
    try {
      engine.migrate();
      return new LocalBackend(engine, settings.clock()).kept();
    } catch (RuntimeException e) {
      engine.close();
      throw e;
    }
  }

  /**
   * Returns a store for a few commands, the first of which opens it. It starts no thread, and
   * tidies up when it is closed.
   */
  public static Backend openBriefly(Path directory) {
    Settings settings = Settings.DEFAULTS;
    return new LocalBackend(
        new EmbeddedEngine(LocalDisk.at(directory), settings, OpenMode.SHORT_LIVED),
        settings.clock());
  }

  /**
   * Returns whether opening the store now would replay much of its log. It is only a hint, and is
   * false for a read-only store, whose server would take writes that its files refuse.
   */
  public static boolean hasLongTail(Path directory) {
    LocalDisk disk = LocalDisk.at(directory);
    try (disk) {
      StoreDirectory.refuseLinks(disk);
      Manifest manifest = Manifest.read(disk);
      return manifest != null
          && !disk.isReadOnly()
          && disk.sharedHeader().position() - manifest.position() > LONG_TAIL_BLOCKS;
    } catch (IOException e) {
      throw Failures.unavailable(disk, e);
    }
  }

  /** Returns whether the store can only be read, so that a server must put no files in it. */
  public static boolean isReadOnly(Path directory) {
    return LocalDisk.at(directory).isReadOnly();
  }

  static LocalBackend open(Disk disk, Settings settings, OpenMode mode) {
    return new LocalBackend(EmbeddedEngine.open(disk, settings, mode), settings.clock());
  }

  /** Creates the store if it does not exist, so that a server can put its files in it. */
  public static void create(Path directory) {
    LocalDisk disk = LocalDisk.at(directory);
    try (disk) {
      if (StoreDirectory.find(disk, new Checkpoints(disk)) == null) {
        StoreDirectory.create(disk, null);
      }
    } catch (IOException e) {
      throw Failures.unavailable(disk, e);
    }
  }

  /** Makes a new store that holds one snapshot of another, wherever that lives. */
  public static void backup(Backend source, Path directory) {
    copy(source::backup, LocalDisk.at(directory));
  }

  /**
   * Copies what can still be read of a damaged store into a new one, and changes nothing in the
   * old. Returns a line for each loss, then one that sums up.
   */
  public static List<String> salvage(Path damaged, Path directory) {
    return Salvage.copy(LocalDisk.at(damaged), LocalDisk.at(directory));
  }

  static void copy(Checkpoints.Source source, Disk disk) {
    try (disk) {
      createNew(disk, source);
    } catch (IOException e) {
      throw Failures.unavailable(disk, e);
    }
  }

  static void createNew(Disk disk, Checkpoints.@Nullable Source content) {
    try {
      if (StoreDirectory.find(disk, new Checkpoints(disk)) != null
          || !StoreDirectory.create(disk, content)) {
        throw LoamException.invalid(disk.path("") + " already holds a store; name a new directory");
      }
    } catch (IOException e) {
      throw Failures.unavailable(disk, e);
    }
  }
}
