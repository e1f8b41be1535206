package dev.loam.bench;

import java.util.Random;

/** Overwrites the dataset's keys as fast as it can, until it is killed. */
public final class BusyWriter {
  private BusyWriter() {}

  public static void main(String[] args) {
    Random random = new Random();
    Contender.OfLoam loam = Contender.OfLoam.at(args[0]);
    while (true) {
      loam.put(random.ints(50, 0, Integer.parseInt(args[1])).toArray());
    }
  }
}
