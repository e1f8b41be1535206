package dev.loam.bench;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** The Java library of another build, in a class loader of its own. */
record Baseline(IntFunction<?> reads, Consumer<int[]> writes, Runnable closing)
    implements Contender {
  /** Runs in the other class loader, and so is reached through the JDK's interfaces. */
  public static final class Bridge implements IntFunction<String>, Consumer<int[]>, Runnable {
    private final OfLoam loam;

    public Bridge(String place) {
      loam = OfLoam.at(place);
    }

    @Override
    public String apply(int number) {
      return loam.get(number);
    }

    @Override
    public void accept(int[] numbers) {
      loam.put(numbers);
    }

    @Override
    public void run() {
      loam.close();
    }
  }

  /** Opens a store's directory, or a server's URL, with the library of a built checkout. */
  @SuppressWarnings("unchecked") // It is a Bridge.
  static Baseline open(Path checkout, String place) throws Exception {
    Path classes = checkout.resolve("core/target/classes");
    if (!Files.isDirectory(classes)) {
      throw new IOException(classes + " is missing; run mvn package in " + checkout);
    }
    List<URL> urls = new ArrayList<>(List.of(classes.toUri().toURL()));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      urls.add(Path.of(entry).toUri().toURL());
    }
    Object bridge =
        new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())
            .loadClass(Bridge.class.getName())
            .getConstructor(String.class)
            .newInstance(place);
    return new Baseline((IntFunction<?>) bridge, (Consumer<int[]>) bridge, (Runnable) bridge);
  }

  @Override
  public String get(int number) {
    return (String) reads.apply(number);
  }

  @Override
  public void put(int... numbers) {
    writes.accept(numbers);
  }

  @Override
  public void close() {
    closing.run();
  }
}
