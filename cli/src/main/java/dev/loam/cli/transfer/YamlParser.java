package dev.loam.cli.transfer;

import dev.loam.LoamException;
import dev.loam.internal.value.Limits;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The syntax of one version of YAML, as a library parses it. */
abstract class YamlParser {
  /** A scanner reads at most this far beyond what it needs. */
  static final int BUFFER_CHARACTERS = 512 << 10;

  /** A token as it stands in the file, with its anchor if it has one. */
  record Event(YamlToken token, @Nullable String anchor, long line) {}

  /** A fault in the syntax. The message names its place. */
  static final class Malformed extends RuntimeException {
    private static final long serialVersionUID = 1;

    Malformed(String place, @Nullable String problem) {
      super("malformed YAML at " + place + ": " + problem);
    }
  }

  final Reader text;
  private long charactersSinceEvent;

  YamlParser(Reader text) {
    this.text = new BoundedLookahead(text);
  }

  /**
   * Returns the parser for a file. YAML 1.2's is the default, since it accepts more of the files
   * that people write, such as those with tabs. But Ruby and PyYAML write YAML 1.1, where U+2028
   * and U+2029 break a line and are followed by indentation, and no parser reads them both ways.
   * The parser of 1.2 also lacks their escapes, {@code \L} and {@code \P}.
   */
  static Function<Reader, YamlParser> forFile(Source source) throws IOException {
    if (!mayHoldSeparators(source)) {
      return Yaml12Parser::new;
    }
    try (Reader first = source.text();
        Reader second = source.text()) {
      Yaml12Parser modern = new Yaml12Parser(first);
      boolean isYaml11 =
          !modern.parsesAll()
              || (modern.hasMetBareSeparator() && new Yaml11Parser(second).parsesAll());
      return isYaml11 ? Yaml11Parser::new : Yaml12Parser::new;
    }
  }

  private static boolean mayHoldSeparators(Source source) throws IOException {
    try (Reader text = source.text()) {
      char[] buffer = new char[8192];
      char previous = 0;
      for (int count = text.read(buffer); count >= 0; count = text.read(buffer)) {
        for (int i = 0; i < count; i++) {
          char c = buffer[i];
          if (c == 0x2028 || c == 0x2029 || (previous == '\\' && (c == 'L' || c == 'P'))) {
            return true;
          }
          previous = c;
        }
      }
      return false;
    }
  }

  final boolean parsesAll() {
    try {
      while (next().token().kind() != YamlToken.Kind.STREAM_END) {
        // Only the syntax matters here.
      }
      return true;
    } catch (Malformed e) {
      return false;
    }
  }

  final Event next() {
    Event event = parse();
    charactersSinceEvent = 0;
    return event;
  }

  abstract Event parse();

  /** Returns how many code points the scanner has consumed. It may wrap around. */
  abstract int scannerIndex();

  /** Returns what to throw for a failure that the library gives no place for. */
  static RuntimeException unplaced(RuntimeException failure) {
    return failure.getCause() instanceof IOException cause
        ? new UncheckedIOException(cause)
        : LoamException.invalid("malformed YAML: " + failure.getMessage());
  }

  /** Bounds what the scanner can take into memory before it produces an event. */
  private final class BoundedLookahead extends FilterReader {
    /** It may wrap around, as the scanner's own index does. */
    private int codePoints;

    BoundedLookahead(Reader in) {
      super(in);
    }

    @Override
    public int read(char[] characters, int from, int length) throws IOException {
      if (charactersSinceEvent > Limits.COMMIT_BYTES
          || codePoints - scannerIndex() > Limits.SCALAR_BYTES + BUFFER_CHARACTERS) {
        throw Limits.exceeded("a scalar", "16 MiB, or 32 MiB as it is spelled");
      }
      int count = super.read(characters, from, length);
      for (int i = from; i < from + count; i++) {
        codePoints += Character.isLowSurrogate(characters[i]) ? 0 : 1;
      }
      charactersSinceEvent += count;
      return count;
    }
  }
}
