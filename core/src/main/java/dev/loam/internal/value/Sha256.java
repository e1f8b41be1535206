package dev.loam.internal.value;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;

/**
 * SHA-256 (FIPS 180-4), in two forms that a test holds to the same results.
 *
 * <p>The JDK's digest needs its security providers, which take 10 to 18 ms to start, where a whole
 * cache hit of the shell takes 35. So {@link #shortHex} computes the hash itself. That is 3 to 12
 * times slower for each byte, so streams and a server's requests use {@link #newDigest}.
 */
public final class Sha256 {
  private static final int[] INITIAL = new int[8];
  private static final int[] ROUND = new int[64];

  static {
    // The standard's constants: the fractions of the square and cube roots of the first primes.
    for (int found = 0, number = 2; found < ROUND.length; number++) {
      int divisor = 2;
      while (divisor * divisor <= number && number % divisor != 0) {
        divisor++;
      }
      if (divisor * divisor > number) {
        if (found < INITIAL.length) {
          INITIAL[found] = (int) (long) (StrictMath.sqrt(number) * 0x1p32);
        }
        ROUND[found++] = (int) (long) (StrictMath.cbrt(number) * 0x1p32);
      }
    }
  }

  private Sha256() {}

  /** Returns a new digest of the JDK's. */
  public static MessageDigest newDigest() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JVM has SHA-256", e);
    }
  }

  /** Returns the first 128 bits of the digest in hexadecimal. */
  public static String shortHex(byte[] message) {
    byte[] padded = Arrays.copyOf(message, (message.length + 72) / 64 * 64);
    padded[message.length] = (byte) 0x80;
    for (int i = 0; i < Long.BYTES; i++) {
      padded[padded.length - 1 - i] = (byte) ((message.length * 8L) >>> (8 * i));
    }
    int[] state = INITIAL.clone();
    for (int at = 0; at < padded.length; at += 64) {
      compress(state, schedule(padded, at));
    }
    StringBuilder hex = new StringBuilder();
    for (int i = 0; i < 4; i++) {
      hex.append(Long.toHexString(Integer.toUnsignedLong(state[i]) | (1L << 32)), 1, 9);
    }
    return hex.toString();
  }

  private static int[] schedule(byte[] padded, int at) {
    int[] words = new int[64];
    for (int i = 0; i < 64; i++) {
      words[i / 4] = (words[i / 4] << 8) | (padded[at + i] & 0xFF);
    }
    for (int i = 16; i < 64; i++) {
      int early = words[i - 15];
      int late = words[i - 2];
      words[i] =
          words[i - 16]
              + words[i - 7]
              + (turn(early, 7) ^ turn(early, 18) ^ (early >>> 3))
              + (turn(late, 17) ^ turn(late, 19) ^ (late >>> 10));
    }
    return words;
  }

  private static void compress(int[] state, int[] words) {
    int[] v = state.clone();
    for (int i = 0; i < 64; i++) {
      int choice = (v[4] & v[5]) ^ (~v[4] & v[6]);
      int majority = (v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]);
      int sum = v[7] + (turn(v[4], 6) ^ turn(v[4], 11) ^ turn(v[4], 25)) + choice;
      int first = sum + ROUND[i] + words[i];
      int second = (turn(v[0], 2) ^ turn(v[0], 13) ^ turn(v[0], 22)) + majority;
      System.arraycopy(v, 0, v, 1, 7);
      v[4] += first;
      v[0] = first + second;
    }
    for (int i = 0; i < 8; i++) {
      state[i] += v[i];
    }
  }

  private static int turn(int word, int bits) {
    return Integer.rotateRight(word, bits);
  }
}
