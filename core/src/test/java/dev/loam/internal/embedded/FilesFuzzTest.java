package dev.loam.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.fuzz.EveryCommand;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Machine;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.tree.Commit;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** The readers of the log, the runs and the manifest, on files that hold anything. */
class FilesFuzzTest {
  private static final OpenMode STAY = new OpenMode(false, 1 << 20, 4);
  private static final int HEAD_BYTES = 4;

  static Stream<byte[]> files() {
    return Stream.of(
            "00001004ffffff7f", "00010000", "0100000802", "01010009", "020000400000", "02010030")
        .map(HexFormat.of()::parseHex);
  }

  /**
   * The bytes are {@code file:1 | cut:1 | offset:2 | patch}. The store then gives exactly what was
   * written or names the damaged file, and its salvage is always a sound store.
   */
  @MethodSource
  @FuzzTest(maxDuration = "30s")
  void files(byte[] bytes) throws IOException {
    if (bytes.length < HEAD_BYTES) {
      return;
    }
    SimulatedMachine machine = new SimulatedMachine(1);
    Value written = fill(machine);
    String name = damage(machine, ByteBuffer.wrap(bytes));

    try (Store store = open(machine)) {
      assertThat(store.fetch(Key.root())).isEqualTo(written);
      store.check();
    } catch (LoamException refusal) {
      assertThat(refusal.kind()).as("%s", refusal).isEqualTo(LoamException.Kind.DAMAGED);
      assertThat(refusal).hasMessageContaining(name);
      SimulatedMachine fresh = new SimulatedMachine(2);
      Salvage.copy(machine.process(), fresh.process());
      try (Store salvaged = open(fresh)) {
        assertThat(salvaged.check()).startsWith("ok");
      }
    }
  }

  static Stream<byte[]> commits() {
    List<byte[]> seeds = new ArrayList<>();
    List<Command<?>> writes = EveryCommand.writes("m");
    for (Command<?> write : writes.subList(0, 9)) {
      Encoder log = new Encoder();
      Machine machine = new Machine(Tree.empty(), log);
      machine.run(writes.get(0), 1);
      machine.run(write, 2);
      seeds.add(log.toByteArray());
    }
    return seeds.stream();
  }

  /** A frame's checksum keeps the fuzzer from its payload, so that is read by itself here. */
  @MethodSource
  @FuzzTest(maxDuration = "30s")
  void commits(byte[] payload) {
    List<Commit> commits;
    try {
      commits = Commit.decodeAll(payload);
    } catch (LoamException malformed) {
      return;
    }
    byte[] encoded = encode(commits);
    assertThat(encode(Commit.decodeAll(encoded))).isEqualTo(encoded);
  }

  private static byte[] encode(List<Commit> commits) {
    Encoder out = new Encoder();
    commits.forEach(commit -> commit.encode(out));
    return out.toByteArray();
  }

  private static Value fill(SimulatedMachine machine) {
    try (Store store = open(machine)) {
      for (int i = 0; i < 6; i++) {
        store.put(Key.of("k" + i, "text"), Value.of(i), Lifetime.ttl(Duration.ofDays(1)));
      }
      store.append(Key.of("list"), Value.of(1), Value.of("two"));
      return store.fetch(Key.root());
    }
  }

  private static String damage(SimulatedMachine machine, ByteBuffer input) throws IOException {
    List<String> names = List.copyOf(machine.files().keySet());
    String name = names.get(Math.floorMod(input.get(), names.size()));
    byte[] content = machine.files().get(name).clone();
    boolean cuts = input.get() % 2 != 0;
    int offset = input.getChar() % content.length;
    int length = Math.min(input.remaining(), content.length - offset);
    input.get(content, offset, length);
    Disk disk = machine.process();
    disk.replace(name, cuts ? Arrays.copyOf(content, offset + length) : content);
    return name;
  }

  private static Store open(SimulatedMachine on) {
    return new BackedStore(Embedded.open(on.process(), Settings.DEFAULTS, STAY));
  }
}
