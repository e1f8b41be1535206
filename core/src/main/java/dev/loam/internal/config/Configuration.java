package dev.loam.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.storage.disk.Failures;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The user's directories, and the file {@code loam/config} with its {@code name = value} lines. */
public final class Configuration {
  private final Map<String, String> environment;
  private @Nullable Map<String, String> settings;

  public Configuration(Map<String, String> environment) {
    this.environment = environment;
  }

  /** Returns the directory of the store that is meant when no option names one. */
  public Path defaultStore() {
    String store = variable("LOAM_STORE");
    store = store != null ? checkedPath("LOAM_STORE", store) : setting("store");
    return Path.of(store != null ? store : directory("XDG_DATA_HOME", ".local/share"));
  }

  /**
   * Returns the word that was given as a directory. Since that may be created, a word that is more
   * likely a stream, the next option or a {@code ~} that no shell has expanded is refused.
   */
  public static String checkedPath(String source, String word) {
    String remedy;
    if (word.isEmpty()) {
      remedy = "is a variable unset?";
    } else if (word.startsWith("-")) {
      remedy = "a name that starts with a dash needs ./ before it";
    } else if (word.equals("~") || word.startsWith("~/")) {
      remedy = "no shell has expanded the ~, so write $HOME";
    } else {
      return word;
    }
    throw LoamException.invalid(
        source + " needs a directory, not " + Value.of(word) + "; " + remedy);
  }

  /**
   * Returns an environment variable that holds a path or address, and refuses one that is empty or
   * not UTF-8.
   */
  public @Nullable String variable(String name) {
    String value = environment.get(name);
    if (value != null && (value.isEmpty() || value.indexOf('\uFFFD') >= 0)) {
      throw LoamException.invalid(
          name + (value.isEmpty() ? " is empty" : " is not UTF-8") + "; set it, or unset it");
    }
    return value;
  }

  /**
   * Returns Loam's subdirectory of an XDG base directory, given that directory's variable and its
   * default path beneath the home directory.
   */
  public String directory(String variable, String inHome) {
    String given = environment.get(variable);
    return (given != null && given.startsWith("/") ? given : home() + "/" + inHome) + "/loam";
  }

  public Path temporaryDirectory() {
    String given = environment.getOrDefault("TMPDIR", "");
    return Path.of(given.isEmpty() ? "/tmp" : given);
  }

  /** Makes a private file in the {@link #temporaryDirectory}, or says how to choose another. */
  public static Path createTemporaryFile(Path temporaryDirectory, String suffix) {
    try {
      return Files.createTempFile(temporaryDirectory, "loam-", suffix);
    } catch (IOException e) {
      throw new LoamException(
          LoamException.Kind.UNAVAILABLE,
          "cannot make a temporary file: "
              + Failures.reason(e)
              + "; set TMPDIR to a writable directory",
          e);
    }
  }

  /** Returns a setting of the file, which is read only when the first one is wanted. */
  public @Nullable String setting(String name) {
    if (settings == null) {
      // A uid that the password file lacks may have no home, and then has no file either.
      boolean hasFile =
          environment.getOrDefault("XDG_CONFIG_HOME", "").startsWith("/")
              || givenHome().startsWith("/");
      settings =
          hasFile ? read(new File(directory("XDG_CONFIG_HOME", ".config"), "config")) : Map.of();
    }
    return settings.get(name);
  }

  /** Returns the text of a small file that the user has named. */
  public static String text(File file) {
    try (InputStream in = new FileInputStream(file)) {
      return new String(in.readNBytes(1 << 20), UTF_8).replace("\uFEFF", "");
    } catch (IOException e) {
      throw new LoamException(LoamException.Kind.INVALID, "cannot read " + e.getMessage(), e);
    }
  }

  private String givenHome() {
    String home = environment.get("HOME");
    return home == null || home.isEmpty() ? System.getProperty("user.home") : home;
  }

  String home() {
    String home = givenHome();
    if (!home.startsWith("/")) {
      throw LoamException.invalid("there is no home directory; set HOME, or give --store DIR");
    }
    return home;
  }

  private Map<String, String> read(File file) {
    Map<String, String> found = new HashMap<>();
    String text = file.exists() ? text(file) : "";
    String[] lines = text.replace("\r\n", "\n").replace('\r', '\n').split("\n", -1);
    for (int i = 0; i < lines.length; i++) {
      if (ConfigLine.isBlankOrComment(lines[i])) {
        continue;
      }
      try {
        ConfigLine line = ConfigLine.parse(lines[i]);
        found.put(line.name(), line.isPath() ? line.path(file, this) : line.value());
      } catch (LoamException refusal) {
        String message = file + ", line " + (i + 1) + ": " + refusal.getMessage();
        throw new LoamException(refusal.kind(), message, refusal);
      }
    }
    return found;
  }
}
