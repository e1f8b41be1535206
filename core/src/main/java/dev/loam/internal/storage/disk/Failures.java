package dev.loam.internal.storage.disk;

import dev.loam.LoamException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;

/** Turns I/O failures and corruption into the exceptions that users see. */
public final class Failures {
  private Failures() {}

  /** Returns the exception for damage in a file. */
  public static LoamException damaged(Disk disk, String name, String problem) {
    return new LoamException(
        LoamException.Kind.DAMAGED,
        "the store is damaged: "
            + disk.path(name)
            + " "
            + problem
            + "; restore a backup, or copy what is left with loam --salvage NEW_DIR");
  }

  /** Returns the exception for a failed call, after which nothing has changed. */
  public static LoamException unavailable(Disk disk, IOException cause) {
    return new LoamException(
        LoamException.Kind.UNAVAILABLE,
        "cannot use the store " + disk.path("") + ": " + reason(cause),
        cause);
  }

  /** Returns the exception for a write that any failure has kept from the log. */
  public static LoamException refusal(Disk disk, Throwable cause) {
    if (cause instanceof LoamException known) {
      return known;
    }
    return unavailable(
        disk, cause instanceof IOException io ? io : new IOException(cause.toString(), cause));
  }

  /** Returns what went wrong. Several of the JDK's messages are only a path. */
  public static String reason(IOException cause) {
    if (cause instanceof java.nio.file.AccessDeniedException) {
      return "permission denied for " + cause.getMessage();
    } else if (cause instanceof NoSuchFileException) {
      return cause.getMessage() + " is missing";
    } else if (cause instanceof java.nio.file.NotDirectoryException
        || cause instanceof FileAlreadyExistsException) {
      return cause.getMessage() + " is not a directory";
    }
    return String.valueOf(cause.getMessage());
  }
}
