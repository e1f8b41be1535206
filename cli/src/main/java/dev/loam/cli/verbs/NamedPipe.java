package dev.loam.cli.verbs;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;

/** A named pipe in a private directory. This process has both of its ends until it is closed. */
final class NamedPipe implements Closeable {
  private final Path name;
  private final RandomAccessFile ends;

  NamedPipe() throws IOException {
    name = Files.createTempDirectory(CommandInput.temporaryDirectory(), "loam-").resolve("pipe");
    Process mkfifo =
        new ProcessBuilder("/bin/sh", "-c", "command -p mkfifo -- \"$0\"", name.toString())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    if (mkfifo.onExit().join().exitValue() != 0) {
      unlink();
      throw new IOException("mkfifo has failed");
    }
    // Opening both ends at once waits for nobody.
    ends = new RandomAccessFile(name.toFile(), "rw");
  }

  File file() {
    return name.toFile();
  }

  RandomAccessFile ends() {
    return ends;
  }

  /** Takes the name away. Those who have opened the pipe keep it. */
  void unlink() {
    name.toFile().delete();
    name.toFile().getParentFile().delete();
  }

  @Override
  public void close() throws IOException {
    unlink();
    ends.close();
  }
}
