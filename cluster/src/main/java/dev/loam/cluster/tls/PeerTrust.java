package dev.loam.cluster.tls;

import static java.util.Objects.requireNonNull;

import dev.loam.internal.net.CertificateProblem;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Verifies the peers' certificates against the authorities that were loaded last, and logs
 * refusals.
 */
final class PeerTrust extends X509ExtendedTrustManager {
  private final HandshakeLog log;
  private volatile @Nullable X509ExtendedTrustManager authorities;

  PeerTrust(HandshakeLog log) {
    this.log = log;
  }

  void use(X509ExtendedTrustManager loaded) {
    authorities = loaded;
  }

  static String explain(CertificateException refusal) {
    return CertificateProblem.explain(refusal, "--peer-ca");
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    try {
      requireNonNull(authorities).checkClientTrusted(chain, authType, engine);
      forbidResumption(engine);
    } catch (CertificateException e) {
      throw logged(e, chain[0], "a peer that called");
    }
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    try {
      requireNonNull(authorities).checkServerTrusted(chain, authType, engine);
      forbidResumption(engine);
    } catch (CertificateException e) {
      throw logged(e, chain[0], "the peer at " + engine.getPeerHost() + ":" + engine.getPeerPort());
    }
  }

  /** A resumed session shows no certificate, so it would outlive a reload or an expiry. */
  private static void forbidResumption(SSLEngine engine) {
    engine.getHandshakeSession().invalidate();
  }

  /** A peer is known by its certificate, whichever of the two nodes has called. */
  private CertificateException logged(
      CertificateException refusal, X509Certificate certificate, String peer) {
    String cause = explain(refusal);
    log.warn(
        certificate,
        cause,
        "refused the certificate %s of %s: %s"
            .formatted(Credentials.describe(certificate), peer, cause));
    return refusal;
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return requireNonNull(authorities).getAcceptedIssuers();
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    throw withoutEngine();
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    throw withoutEngine();
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw withoutEngine();
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw withoutEngine();
  }

  private static CertificateException withoutEngine() {
    return new CertificateException("peers connect only through an SSLEngine");
  }
}
