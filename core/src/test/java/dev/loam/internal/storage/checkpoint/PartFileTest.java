package dev.loam.internal.storage.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.LocalDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PartFileTest {
  private static final int VALUE_BYTES = 300_000;

  @Test
  void aCheckPastTheMappingFindsDamageInEveryBlock(@TempDir Path directory) throws IOException {
    try (Store store = Loam.open(directory)) {
      store.put(Key.of("long"), Value.of("x".repeat(VALUE_BYTES)));
      store.compact();
    }
    try (Disk disk = LocalDisk.at(directory)) {
      String name = Manifest.read(disk).parts().get(0).fileName();
      byte[] whole = Files.readAllBytes(directory.resolve(name));
      assertThat(whole).hasSizeGreaterThan(VALUE_BYTES);
      new PartFile(disk, name).checkAllUnmapped();

      for (int at = 0; at < VALUE_BYTES; at += PartWriter.BLOCK_BYTES) {
        byte[] damaged = whole.clone();
        damaged[at + 1] ^= 1;
        Files.write(directory.resolve("damaged-" + at), damaged);
        PartFile part = new PartFile(disk, "damaged-" + at);
        assertThatThrownBy(part::checkAllUnmapped).hasMessageContaining("checksum at byte " + at);
      }
    }
  }
}
