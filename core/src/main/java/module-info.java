/**
 * Loam: one durable JSON tree. The API is the package {@link dev.loam}.
 *
 * <p>To map its own classes with {@link dev.loam.Value#from} and {@link dev.loam.Value#as}, a
 * module opens their package to {@code tools.jackson.databind} and {@code dev.loam}.
 */
@SuppressWarnings("requires-automatic") // The cron library names its module in its manifest.
module dev.loam {
  requires com.fasterxml.jackson.annotation;
  requires tools.jackson.core;
  requires tools.jackson.databind;

  // Direct I/O, with which a read-only store proves that its last commit is on the disk.
  requires jdk.unsupported;

  // Only the shell and the server watch their heap, and they run on the class path.
  requires static java.management;
  requires static org.jspecify;

  // Only a program that uses Schedule needs it.
  requires static com.cronutils;

  exports dev.loam;
}
