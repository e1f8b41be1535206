package dev.loam.cli.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.loam.LoamException;
import dev.loam.internal.config.Configuration;
import dev.loam.internal.value.Limits;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** A file to import, which can be read more than once and may be compressed. */
public final class Source implements AutoCloseable {
  private static final int BUFFER_BYTES = 64 << 10;
  private static final long ALWAYS_INFLATED_BYTES = 64 << 20;
  private static final long MOST_INFLATION = 100;
  private static final String MARSHAL_VERSION = "\4\10";

  private final String name;
  private final FileChannel file;
  private final Path temporaryDirectory;
  private volatile long positionBytes;

  private Source(String name, FileChannel file, Path temporaryDirectory) {
    this.name = name;
    this.file = file;
    this.temporaryDirectory = temporaryDirectory;
  }

  /** Opens a file, or standard input for "-". A pipe is first copied to a nameless private file. */
  public static Source open(String name, InputStream standardInput, Path temporaryDirectory)
      throws IOException {
    if (name.equals("-")) {
      return new Source(
          "standard input", copy(standardInput, temporaryDirectory), temporaryDirectory);
    }
    try (InputStream in = new FileInputStream(name)) {
      Path path = Path.of(name);
      FileChannel file =
          Files.isRegularFile(path) ? FileChannel.open(path) : copy(in, temporaryDirectory);
      return new Source(name, file, temporaryDirectory);
    } catch (FileNotFoundException e) {
      throw new LoamException(LoamException.Kind.INVALID, "cannot read " + e.getMessage(), e);
    }
  }

  private static FileChannel copy(InputStream in, Path directory) throws IOException {
    FileChannel copy = temporaryFile(directory);
    in.transferTo(Channels.newOutputStream(copy));
    return copy;
  }

  /** Returns a nameless private file, for what a pass cannot keep in memory. */
  FileChannel temporaryFile() throws IOException {
    return temporaryFile(temporaryDirectory);
  }

  static FileChannel temporaryFile(Path directory) throws IOException {
    Path path = Configuration.createTemporaryFile(directory, ".import");
    return FileChannel.open(path, READ, WRITE, DELETE_ON_CLOSE);
  }

  String name() {
    return name;
  }

  public long sizeBytes() throws IOException {
    return file.size();
  }

  /** Returns how far the current pass over the file has come. Any thread may ask. */
  public long positionBytes() {
    return positionBytes;
  }

  /**
   * Returns the format that the user has named, else the one that the file's extension implies.
   * Failing both, it is YAML if it starts with {@code ---}, {@code %YAML} or {@code #}, and JSON
   * otherwise.
   */
  Format format(@Nullable Format named) throws IOException {
    String start;
    try (InputStream in = bytes()) {
      start = new String(in.readNBytes(256), UTF_8).replace("\uFEFF", "").strip();
    }
    if (start.startsWith(MARSHAL_VERSION)) {
      throw LoamException.invalid(
          "it is in Ruby's binary format, as PStore writes it; convert it with: "
              + "ruby -ryaml -e 'print Marshal.load(STDIN.binmode).to_yaml' <FILE >state.yml");
    }
    Format promised = named == null ? Format.ofFile(name) : named;
    if (promised != null) {
      return promised;
    }
    boolean isYaml = start.startsWith("---") || start.startsWith("%YAML") || start.startsWith("#");
    return isYaml ? Format.YAML : Format.JSON;
  }

  /** Starts reading the text afresh, after any byte-order mark. */
  Reader text() throws IOException {
    Reader text = new BufferedReader(new InputStreamReader(bytes(), UTF_8.newDecoder()));
    text.mark(1);
    if (text.read() != '\uFEFF') {
      text.reset();
    }
    return text;
  }

  /**
   * A decoder reads ahead of its parser, so the line with the malformed bytes is found by reading
   * the file again.
   */
  long firstLineThatIsNotUtf8() throws IOException {
    long line = 1;
    try (Reader text = new BufferedReader(new InputStreamReader(bytes(), UTF_8))) {
      for (int c = text.read(); c >= 0 && c != '\uFFFD'; c = text.read()) {
        line += c == '\n' ? 1 : 0;
      }
    }
    return line;
  }

  /** Apocrypha keeps its database either plain or compressed with zlib, under the same name. */
  private InputStream bytes() throws IOException {
    ByteBuffer start = ByteBuffer.allocate(2);
    file.read(start, 0);
    return switch (Short.toUnsignedInt(start.getShort(0))) {
      case 0x7801, 0x785E, 0x789C, 0x78DA -> new Inflated(new InflaterInputStream(new Stored()));
      case 0x1F8B -> new Inflated(new GZIPInputStream(new Stored(), BUFFER_BYTES));
      default -> new Stored();
    };
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  /** A stream that counts the bytes read from it. */
  private abstract static class Counted extends InputStream {
    long countBytes;

    abstract int fill(byte[] bytes, int from, int length) throws IOException;

    @Override
    public int read(byte[] bytes, int from, int length) throws IOException {
      int count = fill(bytes, from, length);
      countBytes += Math.max(0, count);
      return count;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }
  }

  private final class Stored extends Counted {
    @Override
    int fill(byte[] bytes, int from, int length) throws IOException {
      positionBytes = countBytes;
      return file.read(ByteBuffer.wrap(bytes, from, length), countBytes);
    }

    /** GZIPInputStream calls this to learn whether another member follows. */
    @Override
    public int available() throws IOException {
      return (int) Math.min(BUFFER_BYTES, file.size() - countBytes);
    }
  }

  private final class Inflated extends Counted {
    private final InputStream inflater;

    Inflated(InputStream inflater) {
      this.inflater = inflater;
    }

    @Override
    int fill(byte[] bytes, int from, int length) throws IOException {
      if (countBytes > Math.max(ALWAYS_INFLATED_BYTES, MOST_INFLATION * positionBytes)) {
        throw Limits.exceeded(
            "what the file expands to",
            "64 MiB or 100 times its size; decompress it first if that is meant");
      }
      return inflater.read(bytes, from, length);
    }

    @Override
    public void close() throws IOException {
      inflater.close();
    }
  }
}
