package dev.loam.bench;

import java.util.SplittableRandom;

/** What the threads of a Java program do to a {@link Contender}. */
enum Workload {
  READS("Point reads", 1),
  COMMITS("Commits", 1),
  BATCHES("Writes in batches of 800", 800);

  private final String name;
  private final int keysPerCall;

  Workload(String name, int keysPerCall) {
    this.name = name;
    this.keysPerCall = keysPerCall;
  }

  String title(int threads) {
    return name + (threads == 1 ? ", one thread" : ", " + threads + " threads");
  }

  /** Returns the keys that so many threads read or write in a second. */
  double rate(Bench bench, Contender contender, int threads) throws Exception {
    // Whatever the last contender left to do in the background should not count against this one.
    Thread.sleep(1500);
    return keysPerCall * bench.rate(threads, random -> call(contender, random, bench.keys));
  }

  private void call(Contender contender, SplittableRandom random, int keys) throws Exception {
    if (this == READS) {
      int number = random.nextInt(keys);
      Dataset.check(contender.get(number), number);
      return;
    }
    int[] numbers = new int[keysPerCall];
    for (int i = 0; i < numbers.length; i++) {
      numbers[i] = random.nextInt(keys);
    }
    contender.put(numbers);
  }
}
