package dev.loam.internal.storage.checkpoint;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** CRC-32C, which checks every file of a checkpoint. */
final class Checksums {
  private Checksums() {}

  static long of(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return crc.getValue();
  }

  static long of(ByteBuffer window, int from, int length) {
    CRC32C crc = new CRC32C();
    crc.update(window.slice(from, length));
    return crc.getValue();
  }
}
