package dev.loam.internal.storage.disk;

/** The numbers in the names of files such as {@code log-7}. */
public final class FileNumbers {
  private FileNumbers() {}

  /** Returns the number that follows the prefix, or 0 if the name is not of that form. */
  public static long after(String prefix, String name) {
    if (!name.startsWith(prefix)
        || name.length() == prefix.length()
        || name.length() > prefix.length() + 18) {
      return 0;
    }
    for (int i = prefix.length(); i < name.length(); i++) {
      if (name.charAt(i) < '0' || name.charAt(i) > '9') {
        return 0;
      }
    }
    return Long.parseLong(name.substring(prefix.length()));
  }
}
