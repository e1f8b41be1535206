package dev.loam.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.DiskFile;
import dev.loam.internal.storage.disk.LockName;
import dev.loam.internal.storage.disk.MappedFile;
import dev.loam.internal.storage.disk.SharedHeader;
import dev.loam.internal.storage.log.Segment;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * A machine with one directory, whose disk keeps what is synced apart from what is only cached, for
 * names as well as bytes. Each {@link #process} is one process's view of it.
 */
final class SimulatedMachine {
  private static final int SECTOR = 512;
  private static final int PAGE = 4096;

  enum Fault {
    /** The machine stops. */
    POWER_CUT,
    /** The process dies, perhaps in the middle of a write. The cache stays. */
    KILL,
    /** The call fails. A failed sync leaves its pages readable, clean and never written. */
    FAIL_ONCE,
    /** The call fails, and so does every later one that needs room. */
    DISK_FULL
  }

  private static final class Inode {
    byte[] cached = {};
    byte[] durable = {};
    final BitSet dirtySectors = new BitSet();

    void writeBack() {
      if (durable.length != cached.length) {
        durable = Arrays.copyOf(durable, cached.length);
      }
      dirtySectors.stream().forEach(sector -> copyRange(cached, durable, sector * SECTOR, SECTOR));
      dirtySectors.clear();
    }
  }

  /** Unlinks one name and links another, atomically. Either may be absent. */
  private record NameChange(String unlinked, String linked, Inode inode) {
    void applyTo(Map<String, Inode> names) {
      if (unlinked != null) {
        names.remove(unlinked, inode);
      }
      if (linked != null) {
        names.put(linked, inode);
      }
    }
  }

  private final Random random;
  private final SeededScheduler scheduler;
  private Map<String, Inode> names = new TreeMap<>();
  private final Map<String, Inode> durableNames = new TreeMap<>();
  private final List<NameChange> unsyncedNames = new ArrayList<>();
  private byte[] sharedHeader = new byte[SharedHeader.BYTES];
  private byte[] durableHints = new byte[SharedHeader.BYTES];
  private final Map<LockName, ProcessDisk> locks = new EnumMap<>(LockName.class);
  private final List<ProcessDisk> processes = new ArrayList<>();

  private Fault fault;
  private long callsUntilFault = -1;
  private int logSyncsUntilFault = -1;
  private boolean isFull;
  private int logSyncs;

  /** Is asked at each sync, with the place in the code that it comes from, whether to skip it. */
  Predicate<String> skipsSync;

  SimulatedMachine(long seed) {
    this(seed, new SeededScheduler(seed));
  }

  /** Makes a machine on which the scheduler's threads can lose their turn at any I/O call. */
  SimulatedMachine(long seed, SeededScheduler scheduler) {
    this.random = new Random(seed);
    this.scheduler = scheduler;
  }

  Disk process() {
    ProcessDisk process = new ProcessDisk();
    processes.add(process);
    return process;
  }

  /** Returns the view of a process that has no permission to write. */
  Disk readOnlyProcess() {
    ProcessDisk process = (ProcessDisk) process();
    process.whyReadOnly = "simulated";
    return process;
  }

  void plan(Fault next, long afterCalls) {
    fault = next;
    callsUntilFault = afterCalls;
  }

  /** Plans a fault for a sync of the log, on which most depends, after so many that succeed. */
  void planForLogSync(Fault next, int afterSyncs) {
    fault = next;
    logSyncsUntilFault = afterSyncs;
  }

  /** Calls off any fault, and returns whether the planned one has happened. */
  boolean heal() {
    boolean hasHappened = callsUntilFault < 0;
    callsUntilFault = -1;
    logSyncsUntilFault = -1;
    isFull = false;
    return hasHappened;
  }

  /** Returns the files as a reader sees them. The arrays are the files themselves. */
  Map<String, byte[]> files() {
    Map<String, byte[]> files = new TreeMap<>();
    names.forEach((name, inode) -> files.put(name, inode.cached));
    return files;
  }

  boolean isDead(Disk process) {
    return ((ProcessDisk) process).isDead;
  }

  /** Returns whether any call of a process has been made to fail. */
  boolean hasFailed(Disk process) {
    return ((ProcessDisk) process).hasFailed;
  }

  /** Returns whether a thread has lost its turn while it syncs a segment of the log. */
  boolean isSyncingLog() {
    return logSyncs > 0;
  }

  void killAll() {
    processes.forEach(process -> process.isDead = true);
    processes.clear();
    locks.clear();
  }

  /** Keeps any subset of the unsynced names, and keeps, loses or ruins each unsynced sector. */
  void cutPower() {
    killAll();
    for (NameChange change : unsyncedNames) {
      if (random.nextBoolean()) {
        change.applyTo(durableNames);
      }
    }
    unsyncedNames.clear();
    Map<Inode, Inode> survivors = new HashMap<>();
    durableNames.replaceAll(
        (name, inode) ->
            survivors.containsKey(inode)
                ? copy(survivors.get(inode))
                : survivors.computeIfAbsent(inode, this::afterPowerCut));
    names = new TreeMap<>(durableNames);
    durableHints = random.nextInt(3) == 0 ? sharedHeader.clone() : durableHints;
    sharedHeader = durableHints.clone();
  }

  private static Inode copy(Inode original) {
    Inode copy = new Inode();
    copy.durable = original.durable.clone();
    copy.cached = original.durable.clone();
    return copy;
  }

  private Inode afterPowerCut(Inode inode) {
    Inode after = new Inode();
    after.durable =
        Arrays.copyOf(
            inode.durable, random.nextBoolean() ? inode.cached.length : inode.durable.length);
    double kept = new double[] {0, 0.5, 0.98, 1}[random.nextInt(4)];
    inode.dirtySectors.stream()
        .forEach(
            sector -> {
              if (random.nextDouble() < kept) {
                copyRange(inode.cached, after.durable, sector * SECTOR, SECTOR);
              } else if (random.nextInt(4) == 0) {
                int page = sector * SECTOR / PAGE * PAGE;
                Arrays.fill(
                    after.durable,
                    Math.min(page, after.durable.length),
                    Math.min(page + PAGE, after.durable.length),
                    (byte) random.nextInt());
              }
            });
    after.cached = after.durable.clone();
    return after;
  }

  private static void copyRange(byte[] from, byte[] to, int at, int length) {
    if (at < to.length) {
      System.arraycopy(from, at, to, at, Math.min(length, to.length - at));
    }
  }

  private boolean skipsThisSync(String what) {
    return skipsSync != null
        && skipsSync.test(
            StackWalker.getInstance()
                .walk(
                    frames ->
                        frames
                            .filter(frame -> !frame.getClassName().contains("SimulatedMachine"))
                            .findFirst()
                            .map(
                                frame ->
                                    frame.getClassName().replaceAll(".*\\.", "")
                                        + "."
                                        + frame.getMethodName()
                                        + " "
                                        + what)
                            .orElseThrow()));
  }

  private final class ProcessDisk implements Disk {
    boolean isDead;
    boolean hasFailed;
    String whyReadOnly;

    @Override
    public String whyReadOnly() {
      return whyReadOnly;
    }

    @Override
    public boolean isStored(String name, long position, int length) throws IOException {
      call(false);
      Inode inode = inode(name);
      inode.writeBack();
      int from = (int) position;
      return Arrays.equals(inode.cached, from, from + length, inode.durable, from, from + length);
    }

    private void call(boolean needsRoom, Runnable partly) throws IOException {
      requireAlive();
      count(needsRoom, partly);
    }

    /** Counts a call, and fails it if the plan says so, after doing any part of it that fits. */
    private void count(boolean needsRoom, Runnable partly) throws IOException {
      if (callsUntilFault >= 0 && callsUntilFault-- == 0) {
        partly.run();
        isFull = fault == Fault.DISK_FULL;
        if (fault == Fault.POWER_CUT) {
          cutPower();
        } else if (fault == Fault.KILL) {
          isDead = true;
          locks.values().removeIf(this::equals);
        }
        throw failure(fault.name());
      } else if (isFull && needsRoom) {
        partly.run();
        throw failure("No space left on device");
      }
    }

    private void requireAlive() throws IOException {
      scheduler.step();
      if (isDead) {
        throw failure("the process is gone");
      }
    }

    private IOException failure(String reason) {
      hasFailed = true;
      return new IOException(reason);
    }

    private void call(boolean needsRoom) throws IOException {
      call(needsRoom, () -> {});
    }

    private Inode inode(String name) throws IOException {
      if (!names.containsKey(name)) {
        throw new NoSuchFileException(name);
      }
      return names.get(name);
    }

    private void change(NameChange change) {
      assertThat(isReadOnly()).as("a read-only process changes a name").isFalse();
      change.applyTo(names);
      unsyncedNames.add(change);
    }

    @Override
    public String path(String name) {
      return "simulated/" + name;
    }

    @Override
    public List<String> list() throws IOException {
      call(false);
      return List.copyOf(names.keySet());
    }

    @Override
    public boolean exists(String name) throws IOException {
      call(false);
      return names.containsKey(name);
    }

    @Override
    public void createDirectory() throws IOException {
      call(true);
    }

    @Override
    public DiskFile create(String name) throws IOException {
      delete(name);
      call(true);
      change(new NameChange(null, name, new Inode()));
      return new OpenFile(this, name, inode(name));
    }

    @Override
    public DiskFile open(String name) throws IOException {
      call(false);
      return new OpenFile(this, name, inode(name));
    }

    @Override
    public MappedFile map(String name) throws IOException {
      call(false);
      byte[] bytes = inode(name).cached;
      return new MappedFile(
          new ByteBuffer[] {ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN)}, bytes.length);
    }

    @Override
    public void rename(String from, String to) throws IOException {
      call(true);
      change(new NameChange(from, to, inode(from)));
    }

    @Override
    public void delete(String name) throws IOException {
      call(false);
      if (names.containsKey(name)) {
        change(new NameChange(name, null, inode(name)));
      }
    }

    @Override
    public void syncDirectory() throws IOException {
      call(true);
      if (!skipsThisSync("directory")) {
        unsyncedNames.forEach(change -> change.applyTo(durableNames));
        unsyncedNames.clear();
      }
    }

    @Override
    public Closeable tryLock(LockName name) throws IOException {
      call(false);
      if (locks.putIfAbsent(name, this) == null) {
        return () -> locks.remove(name, this);
      }
      scheduler.giveWay();
      return null;
    }

    private SharedHeader mapped;

    @Override
    public SharedHeader sharedHeader() {
      if (mapped == null && isReadOnly()) {
        mapped = SharedHeader.readOnly(ByteBuffer.wrap(sharedHeader).asReadOnlyBuffer());
      } else if (mapped == null) {
        byte[] words = sharedHeader;
        mapped =
            new SharedHeader(
                ByteBuffer.wrap(words),
                () -> {
                  call(false);
                  durableHints = words.clone();
                });
      }
      return mapped;
    }

    @Override
    public void close() {}
  }

  private final class OpenFile implements DiskFile {
    private final ProcessDisk process;
    private final Inode inode;
    private final boolean isSegment;

    OpenFile(ProcessDisk process, String name, Inode inode) {
      this.isSegment = Segment.numberOf(name) > 0;
      this.process = process;
      this.inode = inode;
    }

    @Override
    public long size() {
      return inode.cached.length;
    }

    @Override
    public boolean read(long position, byte[] into, int from, int length) throws IOException {
      process.requireAlive();
      if (position + length > inode.cached.length) {
        return false;
      }
      System.arraycopy(inode.cached, (int) position, into, from, length);
      return true;
    }

    @Override
    public void write(long position, ByteBuffer bytes) throws IOException {
      assertThat(process.isReadOnly()).as("a read-only process writes").isFalse();
      int length = bytes.remaining();
      process.call(
          position + length > inode.cached.length,
          () -> store((int) position, bytes, random.nextInt(length + 1)));
      store((int) position, bytes, length);
    }

    private void store(int position, ByteBuffer bytes, int length) {
      if (position + length > inode.cached.length) {
        inode.cached = Arrays.copyOf(inode.cached, position + length);
      }
      bytes.get(inode.cached, position, length);
      inode.dirtySectors.set(position / SECTOR, (position + length + SECTOR - 1) / SECTOR);
    }

    @Override
    public void sync() throws IOException {
      logSyncs += isSegment ? 1 : 0;
      scheduler.sleep();
      logSyncs -= isSegment ? 1 : 0;
      process.requireAlive();
      if (isSegment && logSyncsUntilFault >= 0 && logSyncsUntilFault-- == 0) {
        callsUntilFault = 0;
      }
      process.count(
          inode.durable.length < inode.cached.length,
          () -> {
            if (fault == Fault.FAIL_ONCE || fault == Fault.DISK_FULL) {
              inode.dirtySectors.clear();
            }
          });
      if (!skipsThisSync("file")) {
        inode.writeBack();
      }
    }

    @Override
    public void close() {}
  }
}
