package dev.loam.internal.storage.layer;

import java.util.Arrays;

/** Content that is not copied with its record, since most who meet a record only pass it. */
public interface LargeContent {
  int length();

  byte[] read(int from, int length);

  /** Content that is in the heap. Nobody may change the array. */
  final class InHeap implements LargeContent {
    private final byte[] bytes;

    public InHeap(byte[] bytes) {
      this.bytes = bytes;
    }

    @Override
    public int length() {
      return bytes.length;
    }

    @Override
    public byte[] read(int from, int length) {
      return length == bytes.length ? bytes : Arrays.copyOfRange(bytes, from, from + length);
    }
  }
}
