package dev.loam.cluster.tls;

import dev.loam.LoamException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAKey;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** A certificate that is valid now, the chain that vouches for it, and its private key. */
public final class Credentials {
  private final List<X509Certificate> chain;
  private final PrivateKey key;

  /** Reads two PEM files, which may be one, and refuses what no client would accept. */
  Credentials(Path certificateFile, Path keyFile) {
    chain = new PemFile(certificateFile).certificates();
    PublicKey certified = certificate().getPublicKey();
    String mismatch =
        "%s is not the key of the first certificate in %s; give the key that it was issued for, and put the server's own certificate first"
            .formatted(keyFile, certificateFile);
    try {
      key = new PemFile(keyFile).privateKey(certified);
      if (!arePair(key, certified, keyFile)) {
        throw LoamException.invalid(mismatch);
      }
    } catch (GeneralSecurityException ofAnotherKind) {
      throw new LoamException(LoamException.Kind.INVALID, mismatch, ofAnotherKind);
    }
    checkOrder(certificateFile);
    checkDates(certificateFile);
  }

  /** TLS would accept another certificate's key at the start, and then fail every handshake. */
  private static boolean arePair(PrivateKey key, PublicKey certified, Path keyFile)
      throws GeneralSecurityException {
    if (key instanceof RSAKey own && certified instanceof RSAKey other) {
      return own.getModulus().equals(other.getModulus());
    }
    String algorithm = key.getAlgorithm();
    Signature signature =
        Signature.getInstance(algorithm.equals("EC") ? "SHA256withECDSA" : algorithm);
    signature.initSign(key);
    signature.update(certified.getEncoded());
    byte[] signed;
    try {
      signed = signature.sign();
    } catch (GeneralSecurityException e) {
      throw LoamException.invalid(
          "Java cannot sign with the key in %s (%s); use RSA, P-256, P-384, P-521 or Ed25519"
              .formatted(keyFile, e.getMessage()));
    }
    signature.initVerify(certified);
    signature.update(certified.getEncoded());
    return signature.verify(signed);
  }

  private void checkOrder(Path file) {
    for (int i = 1; i < chain.size(); i++) {
      X509Certificate signed = chain.get(i - 1);
      if (!signed.getIssuerX500Principal().equals(chain.get(i).getSubjectX500Principal())) {
        throw LoamException.invalid(
            "in %s, %s is followed by %s, another authority than signed it; put each certificate before its issuer's"
                .formatted(
                    file,
                    signed.getSubjectX500Principal(),
                    chain.get(i).getSubjectX500Principal()));
      }
    }
  }

  private void checkDates(Path file) {
    Instant now = Instant.now();
    Instant start = certificate().getNotBefore().toInstant();
    if (now.isAfter(expiry(certificate()))) {
      throw LoamException.invalid(
          "the certificate in %s expired at %s; renew it, or correct this machine's clock"
              .formatted(file, expiry(certificate())));
    } else if (now.isBefore(start)) {
      // This failure goes away by itself, for example once the machine has set its clock.
      throw new LoamException(
          LoamException.Kind.UNAVAILABLE,
          "the certificate in %s is not valid yet, only from %s; wait, or correct this machine's clock"
              .formatted(file, start));
    }
  }

  public X509Certificate certificate() {
    return chain.get(0);
  }

  /** Returns the certificate, followed by those of its issuers. */
  public X509Certificate[] chain() {
    return chain.toArray(X509Certificate[]::new);
  }

  public PrivateKey key() {
    return key;
  }

  static Instant expiry(X509Certificate certificate) {
    return certificate.getNotAfter().toInstant();
  }

  /** Returns a certificate's subject and hosts, as in {@code CN=n1 (db1.example, 10.0.0.1)}. */
  public static String describe(X509Certificate certificate) {
    String subject = certificate.getSubjectX500Principal().toString();
    try {
      Collection<List<?>> names = certificate.getSubjectAlternativeNames();
      return names == null
          ? subject
          : names.stream()
              .map(typeAndName -> String.valueOf(typeAndName.get(1)))
              .collect(Collectors.joining(", ", subject + " (", ")"));
    } catch (CertificateParsingException e) {
      return subject + " (with hosts that cannot be read)";
    }
  }

  @Override
  public String toString() {
    return describe(certificate()) + ", valid until " + expiry(certificate());
  }
}
