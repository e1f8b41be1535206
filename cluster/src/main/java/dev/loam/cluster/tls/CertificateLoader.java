package dev.loam.cluster.tls;

import dev.loam.LoamException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a certificate and its key, at the start and on request, and logs when it expires. */
public final class CertificateLoader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CertificateLoader.class);

  private final String files;
  private final Path certificate;
  private final Path key;
  private final Consumer<Credentials> user;
  private CompletableFuture<Credentials> expiry = new CompletableFuture<>();
  private Instant end = Instant.EPOCH;

  /**
   * Makes a loader, which reads no file yet.
   *
   * @param files what messages call the files
   * @param user puts credentials to use, or throws a {@link LoamException} and changes nothing
   */
  public CertificateLoader(String files, Path certificate, Path key, Consumer<Credentials> user) {
    this.files = files;
    this.certificate = certificate;
    this.key = key;
    this.user = user;
  }

  /** Puts the files to use, or refuses them. */
  public synchronized Credentials load() {
    try {
      Credentials credentials = new Credentials(certificate, key);
      user.accept(credentials);
      watchExpiry(credentials);
      return credentials;
    } catch (LoamException e) {
      throw new LoamException(e.kind(), "cannot use " + files + ": " + e.getMessage(), e);
    }
  }

  /** Loads the files again, and logs the outcome. Connections that are open go on as they are. */
  public void reload() {
    try {
      LOG.info("reloaded {}: the certificate is {}", files, load());
    } catch (LoamException e) {
      LOG.error("kept the old certificate: {}", e.getMessage());
    }
  }

  /** Returns when the certificate that was loaded last expires. */
  public synchronized Instant expiry() {
    return end;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Writing a line to the log does not fail.
  private void watchExpiry(Credentials credentials) {
    end = Credentials.expiry(credentials.certificate());
    expiry.cancel(false);
    expiry = new CompletableFuture<>();
    expiry
        .completeOnTimeout(
            credentials, Duration.between(Instant.now(), end).toMillis(), TimeUnit.MILLISECONDS)
        .thenRun(
            () ->
                LOG.error(
                    "the certificate in {} expired at {}, so new connections will fail; renew it, and send SIGHUP",
                    certificate,
                    expiry()));
  }

  @Override
  public synchronized void close() {
    expiry.cancel(false);
  }
}
