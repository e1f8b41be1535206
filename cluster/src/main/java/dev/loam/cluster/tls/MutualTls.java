package dev.loam.cluster.tls;

import dev.loam.LoamException;
import dev.loam.internal.net.ClientTls;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import javax.net.ssl.X509ExtendedTrustManager;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.thirdparty.io.grpc.util.AdvancedTlsX509KeyManager;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.NotSslRecordException;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslProvider;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node's TLS, for the calls that it takes and those that it makes. Ratis builds its contexts
 * once, so a reload changes what their key manager and trust manager hold.
 */
public final class MutualTls implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(MutualTls.class);

  private final Path authorityFile;
  private final String ownHost;
  private final HandshakeLog log = new HandshakeLog();
  private final AdvancedTlsX509KeyManager keys = new AdvancedTlsX509KeyManager();
  private final PeerTrust trust = new PeerTrust(log);
  private final CertificateLoader loader;

  /** Loads the files, and refuses them if peers that call this host would refuse them. */
  public MutualTls(Path certificate, Path key, Path authorityFile, String ownHost) {
    this.authorityFile = authorityFile;
    this.ownHost = ownHost;
    loader = new CertificateLoader("the files for TLS between peers", certificate, key, this::use);
    loader.load();
  }

  private void use(Credentials credentials) {
    List<X509Certificate> authorities = new PemFile(authorityFile).certificates();
    trust.use(tryOut(credentials, authorities));
    keys.updateIdentityCredentials(credentials.chain(), credentials.key());
    log.clear();
    for (X509Certificate authority : authorities) {
      // Java does not check an authority's dates, so the cluster works all the same.
      if (Instant.now().isAfter(Credentials.expiry(authority))) {
        LOG.warn(
            "the authority {} in {} expired at {}, but is still trusted; replace or remove it",
            authority.getSubjectX500Principal(),
            authorityFile,
            Credentials.expiry(authority));
      }
    }
  }

  /** Returns the trust manager for the authorities, after checking that it accepts this node. */
  private X509ExtendedTrustManager tryOut(
      Credentials credentials, List<X509Certificate> authorities) {
    AdvancedTlsX509KeyManager candidate = new AdvancedTlsX509KeyManager();
    candidate.updateIdentityCredentials(credentials.chain(), credentials.key());
    try {
      X509ExtendedTrustManager judge = ClientTls.trustManager(authorities);
      TrialHandshake.run(candidate, judge, ownHost);
      return judge;
    } catch (IOException | GeneralSecurityException e) {
      throw new LoamException(
          LoamException.Kind.INVALID,
          "the peers would refuse the certificate %s: %s"
              .formatted(
                  Credentials.describe(credentials.certificate()),
                  e.getCause() instanceof CertificateException refusal
                      ? PeerTrust.explain(refusal)
                      : e.getMessage() + "; have a new one issued"),
          e);
    }
  }

  /** Returns the configuration for Ratis, which follows every reload. */
  public GrpcTlsConfig toRatis() {
    return GrpcTlsConfig.newBuilder()
        .setMutualTls(true)
        .setSslProvider(SslProvider.JDK)
        .setKeyManager(keys)
        .setTrustManager(trust)
        .build();
  }

  /** Returns when the certificate that is in use expires. */
  public Instant expiry() {
    return loader.expiry();
  }

  /** Reads the three files again, and keeps all the old ones if one is bad. */
  public void reload() {
    loader.reload();
  }

  /** Logs a failed call to a peer if the peer has turned this node's TLS down. */
  public void noteFailure(String peer, Throwable failure) {
    HandshakeLog.certificateAlert(failure)
        .ifPresent(
            alert ->
                log.warn(
                    peer,
                    "alert",
                    "the peer %s refuses this node's certificate (%s); its log says why: check its --peer-ca and its clock"
                        .formatted(peer, alert)));
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof NotSslRecordException) {
        log.warn(
            peer,
            "plain",
            "the peer %s does not speak TLS; check its address, and give it --peer-cert, --peer-key and --peer-ca"
                .formatted(peer));
      }
    }
  }

  @Override
  public void close() {
    loader.close();
  }
}
