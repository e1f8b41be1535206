package dev.loam.cli.startup;

/**
 * Readies the JDK's slowest classes on another core while the main thread reads the query. The
 * first mapping of a file alone would cost it 4 ms, because that links a lambda.
 */
final class Preloading extends Thread {
  private static final String[] CLASSES = {
    "jdk.internal.misc.ExtendedMapMode", "sun.nio.ch.FileChannelImpl", "java.util.zip.CRC32C",
  };

  Preloading() {
    super("preloading");
  }

  @Override
  public void run() {
    for (String name : CLASSES) {
      try {
        Class.forName(name);
      } catch (ClassNotFoundException absent) {
        // Another JDK does without this class, and then there is nothing to save.
      }
    }
  }
}
