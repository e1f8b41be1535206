package dev.loam.internal.net;

import dev.loam.LoamException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Collection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** Puts TLS on a socket, and verifies the server's certificate and name. */
public final class ClientTls {
  private final SSLSocketFactory sockets;
  private final String authorities;

  /** Trusts the PEM certificates in a file, or else the system's. */
  public ClientTls(@Nullable Path caFile) {
    authorities = caFile == null ? "Java's trust store" : "the CA file " + caFile;
    try {
      sockets = (caFile == null ? SSLContext.getDefault() : trusting(caFile)).getSocketFactory();
    } catch (IOException | GeneralSecurityException e) {
      throw new LoamException(
          LoamException.Kind.INVALID,
          "cannot read certificates from " + caFile + "; give a PEM file (" + e + ")",
          e);
    }
  }

  /** Performs the TLS handshake, and returns the encrypted socket. */
  public Socket secure(Socket socket, String host, int port) throws IOException {
    SSLSocket secured = (SSLSocket) sockets.createSocket(socket, host, port, true);
    SSLParameters parameters = secured.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    secured.setSSLParameters(parameters);
    try {
      secured.startHandshake();
    } catch (SSLHandshakeException e) {
      if (e.getCause() instanceof CertificateException refusal) {
        throw new IOException(
            "its certificate is not trusted: " + CertificateProblem.explain(refusal, authorities),
            e);
      }
      throw e;
    }
    return secured;
  }

  private static SSLContext trusting(Path caFile) throws IOException, GeneralSecurityException {
    Collection<? extends Certificate> authorities;
    try (InputStream in = Files.newInputStream(caFile)) {
      authorities = CertificateFactory.getInstance("X.509").generateCertificates(in);
    }
    if (authorities.isEmpty()) {
      throw new CertificateException("it holds none");
    }
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, new TrustManager[] {trustManager(authorities)}, null);
    return context;
  }

  /**
   * Returns a trust manager that accepts the certificates that one of these authorities has signed.
   */
  public static X509ExtendedTrustManager trustManager(Collection<? extends Certificate> authorities)
      throws IOException, GeneralSecurityException {
    KeyStore anchors = KeyStore.getInstance(KeyStore.getDefaultType());
    anchors.load(null, null);
    for (Certificate anchor : authorities) {
      anchors.setCertificateEntry("ca" + anchors.size(), anchor);
    }
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(anchors);
    return (X509ExtendedTrustManager) trust.getTrustManagers()[0];
  }
}
