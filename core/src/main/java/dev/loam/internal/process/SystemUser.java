package dev.loam.internal.process;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The user that this process runs as. */
public final class SystemUser {
  private static final int MOST_CHARACTERS = 64;

  /** In UTF-8. Nobody may change the array. */
  @SuppressWarnings("MutablePublicArray")
  public static final byte[] NAME = name().getBytes(UTF_8);

  private SystemUser() {}

  private static String name() {
    String name = System.getProperty("user.name", "?");
    return name.substring(0, Math.min(name.length(), MOST_CHARACTERS));
  }
}
