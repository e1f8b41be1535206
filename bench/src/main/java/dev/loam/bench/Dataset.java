package dev.loam.bench;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The keys and values of every suite, the same as the C load generator's: bench/gNNN/kNNNNNNN. */
final class Dataset {
  static final int VALUE_BYTES = 100;

  /** A key has seven digits. */
  static final int MOST_KEYS = 10_000_000;

  /** The bytes of a key and its value. */
  static final int RECORD_BYTES = 19 + VALUE_BYTES;

  private static final String NOISE =
      new Random(1)
          .ints(1 << 16, 'a', 'z' + 1)
          .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
          .toString();

  private Dataset() {}

  static String group(int number) {
    return digits('g', number % 1000, 3);
  }

  static String leaf(int number) {
    return digits('k', number, 7);
  }

  private static String digits(char first, int number, int width) {
    char[] text = new char[1 + width];
    text[0] = first;
    for (int i = width, rest = number; i > 0; i--, rest /= 10) {
      text[i] = (char) ('0' + rest % 10);
    }
    return new String(text);
  }

  static Key key(int number) {
    return Key.of("bench", group(number), leaf(number));
  }

  static String flatKey(int number) {
    return "bench/" + group(number) + "/" + leaf(number);
  }

  /** Returns a value that starts with its key's number. */
  static String text(int number) {
    int from = ThreadLocalRandom.current().nextInt(NOISE.length() - VALUE_BYTES);
    return leaf(number).substring(1) + NOISE.substring(from, from + VALUE_BYTES - 7);
  }

  /** Fails unless the value is one of that key's. */
  static void check(@Nullable String text, int number) {
    if (text == null
        || text.length() != VALUE_BYTES
        || Integer.parseInt(text, 0, 7, 10) != number) {
      throw new IllegalStateException("wrong value for key " + number);
    }
  }

  /** Starts many writes, and returns once all are durable. */
  static void writeAll(int count, IntFunction<CompletableFuture<?>> write) {
    List<CompletableFuture<?>> pending = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      pending.add(write.apply(i));
      if (pending.size() == 50_000 || i == count - 1) {
        pending.forEach(CompletableFuture::join);
        pending.clear();
      }
    }
  }

  static void fill(Store store, int count, Lifetime lifetime) {
    writeAll(count, i -> store.putAsync(key(i), Value.of(text(i)), lifetime));
  }

  /** Makes a store with the keys, and closes it. */
  static Path filled(Path directory, int count, Lifetime lifetime) {
    try (Store store = Loam.open(directory)) {
      fill(store, count, lifetime);
    }
    return directory;
  }
}
