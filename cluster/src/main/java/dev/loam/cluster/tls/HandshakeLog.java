package dev.loam.cluster.tls;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs why handshakes fail: once for each party and cause, since all parties try again. */
public final class HandshakeLog {
  private static final Logger LOG = LoggerFactory.getLogger(HandshakeLog.class);

  /**
   * Anybody who reaches a port can fail a handshake, and must not fill the log or the heap by it.
   */
  private static final int MAX_LINES = 1000;

  private static final Pattern CERTIFICATE_ALERT =
      Pattern.compile("Received fatal alert: (\\w*certificate\\w*|unknown_ca|decrypt_error)");

  /**
   * In TLS 1.3, OpenSSL refuses a certificate with two plain bytes, which Java tries to decrypt.
   */
  private static final String PLAIN_ALERT = "AEAD cipher fragment (2)";

  private final Set<List<Object>> logged = new HashSet<>();

  /** Logs a line unless it has logged one for this party and cause. */
  public synchronized void warn(Object party, String cause, String line) {
    if (logged.size() < MAX_LINES && logged.add(List.of(party, cause))) {
      // The names in a certificate are untrusted text.
      LOG.warn("{}", line.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", " "));
    }
  }

  /** Forgets what it has logged, so that a problem which outlasts a reload is logged again. */
  public synchronized void clear() {
    logged.clear();
  }

  /** Returns the name of the alert, if a failure is the other side's refusal of a certificate. */
  public static Optional<String> certificateAlert(Throwable failure) {
    String reason = reason(failure);
    Matcher alert = CERTIFICATE_ALERT.matcher(reason);
    if (alert.find()) {
      return Optional.of(alert.group(1));
    }
    return reason.contains(PLAIN_ALERT) ? Optional.of("an alert") : Optional.empty();
  }

  /** Returns whether a handshake failed because a client asked for a name that Java forbids. */
  public static boolean isForIllegalName(Throwable failure) {
    return reason(failure).contains("Illegal server name");
  }

  /** Java tells the failures of TLS apart only by their text, which may quote the peer's bytes. */
  private static String reason(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof SSLException) {
        return String.valueOf(cause.getMessage());
      }
    }
    return "";
  }
}
