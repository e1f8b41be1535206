package dev.loam.cli.verbs;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.loam.internal.process.Daemons;
import dev.loam.internal.value.Sha256;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The input of {@code --stdin}: it is read to its end for the key, and kept for the command. */
final class KeyedInput extends CommandInput {
  private final FileChannel copy;
  private final String digest;
  private volatile @Nullable String problem;

  KeyedInput(InputStream in) throws IOException {
    try {
      // The file loses its name as it is opened.
      Path file = Files.createTempFile(temporaryDirectory(), "loam-", ".input");
      copy = FileChannel.open(file, READ, WRITE, DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw cannotPrepare(e);
    }
    DigestInputStream hashed = new DigestInputStream(in, Sha256.newDigest());
    hashed.transferTo(Channels.newOutputStream(copy));
    copy.position(0);
    digest = HexFormat.of().formatHex(hashed.getMessageDigest().digest());
  }

  @Override
  String identity() {
    return digest;
  }

  @Override
  ProcessBuilder.Redirect source() {
    return ProcessBuilder.Redirect.PIPE;
  }

  @Override
  void feed(Process command) {
    Daemons.start(() -> passOn(command), "loam-input");
  }

  private void passOn(Process command) {
    ByteBuffer buffer = ByteBuffer.allocate(64 << 10);
    try (OutputStream out = command.getOutputStream()) {
      while (fill(buffer.clear())) {
        out.write(buffer.array(), 0, buffer.position());
      }
    } catch (IOException brokenPipe) {
      // A command may stop reading whenever it likes, as head does.
    }
  }

  private boolean fill(ByteBuffer buffer) {
    try {
      return copy.read(buffer) >= 0;
    } catch (IOException e) {
      problem = "cannot read the copy of standard input: " + e.getMessage() + "; check TMPDIR";
      return false;
    }
  }

  @Override
  @Nullable String problem() {
    return problem;
  }

  @Override
  public void close() throws IOException {
    copy.close();
  }
}
