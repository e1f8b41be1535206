package dev.loam.internal.machine;

import java.util.Random;

/** Randomness that every replica agrees on, because it follows from the seed alone. */
public final class SeededRandom {
  private SeededRandom() {}

  /** Returns a number from 0 up to 1. {@link Random}'s sequence is fixed by its specification. */
  public static double fraction(long seed) {
    // Random's first draws for neighbouring seeds are alike, so the seed is scattered first.
    long scattered = seed * 0x9E3779B97F4A7C15L;
    return new Random(((scattered ^ (scattered >>> 29)) * 0xBF58476D1CE4E5B9L) >>> 16).nextDouble();
  }
}
