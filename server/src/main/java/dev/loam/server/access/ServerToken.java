package dev.loam.server.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.loam.LoamException;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.embedded.Embedded;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The server's own token, which allows everything. */
public final class ServerToken {
  private static final Pattern FITS_A_HEADER = Pattern.compile("[!-~]+");

  private final byte[] secret;

  private ServerToken(String secret, String source) {
    if (!FITS_A_HEADER.matcher(secret).matches()) {
      throw LoamException.invalid(
          source + " must hold a token: printable ASCII without spaces, and not empty");
    }
    this.secret = secret.getBytes(US_ASCII);
  }

  /** Returns the token that the environment gives. */
  public static ServerToken given(String secret) {
    return new ServerToken(secret, "LOAM_TOKEN");
  }

  /** Returns the token in a store's file {@code token}, which is created if there is none. */
  public static ServerToken inStore(Path store) throws IOException {
    Path file = store.resolve("token");
    if (!Files.exists(file)) {
      if (Embedded.isReadOnly(store)) {
        throw LoamException.invalid(store + " is read-only and holds no token; set LOAM_TOKEN");
      }
      create(file, store.resolve("token.tmp"));
    }
    return new ServerToken(Files.readString(file, ISO_8859_1).strip(), file.toString());
  }

  /** The file appears whole or not at all, and servers that start together agree on one. */
  private static void create(Path file, Path temp) throws IOException {
    try (FileChannel out =
        FileChannel.open(
            temp,
            Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))) {
      out.lock();
      if (Files.exists(file)) {
        Files.deleteIfExists(temp);
        return;
      }
      out.truncate(0).write(US_ASCII.encode(Token.newSecret() + "\n"));
      out.force(true);
      Files.move(temp, file, StandardCopyOption.ATOMIC_MOVE);
    }
    try (FileChannel directory = FileChannel.open(requireNonNull(file.getParent()))) {
      directory.force(true);
    }
  }

  /** Returns this token in the hashed form in which a store keeps tokens. */
  public Token asToken() {
    return Token.of(secret());
  }

  /** Returns the secret, for a caller who has proved a right to it in another way. */
  public String secret() {
    return new String(secret, US_ASCII);
  }

  /**
   * Returns the stored token that a caller's secret may be, or null if it is this one. The
   * comparison takes constant time.
   */
  public @Nullable Token other(String shown) {
    return MessageDigest.isEqual(shown.getBytes(ISO_8859_1), secret) ? null : Token.of(shown);
  }
}
