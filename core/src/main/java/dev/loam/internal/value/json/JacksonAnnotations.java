package dev.loam.internal.value.json;

/**
 * Jackson 2 and 3 share one jar of annotations, and a build that manages Jackson 2's version, as
 * Spring Boot 3 does, can force one on Jackson 3 that is too old for it.
 */
public final class JacksonAnnotations {
  private static final boolean ARE_RECENT = hasNewestAnnotation();

  private JacksonAnnotations() {}

  /** Fails with the remedy, where Jackson would throw {@link NoClassDefFoundError}. */
  public static void requireRecent() {
    if (!ARE_RECENT) {
      throw new IllegalStateException(
          "mapping objects needs com.fasterxml.jackson.core:jackson-annotations 2.23 or later;"
              + " declare that version among your own dependencies, which suits Jackson 2 as well");
    }
  }

  private static boolean hasNewestAnnotation() {
    try {
      Class.forName("com.fasterxml.jackson.annotation.JsonApplyView");
      return true;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }
}
