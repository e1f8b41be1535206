package dev.loam;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.DERBitString;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.ExtensionsGenerator;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x509.TBSCertificate;
import org.bouncycastle.asn1.x509.Time;
import org.bouncycastle.asn1.x509.V3TBSCertificateGenerator;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;

/** A new certificate and its keys. */
public record TestCertificate(X509Certificate certificate, KeyPair keys) {
  private static final AtomicLong SERIALS = new AtomicLong();

  /** Starts to describe a certificate. Left as it is, it is for 127.0.0.1, and valid for a day. */
  public static Builder named(String name) {
    return new Builder(name);
  }

  public static TestCertificate authority(String name) {
    return named(name).asAuthority().selfSigned();
  }

  /** What a certificate is to say. */
  public static final class Builder {
    private final X500Name subject;
    private String host = "127.0.0.1";
    private String algorithm = "EC";
    private Instant start = Instant.now().minus(Duration.ofDays(1));
    private Instant end = Instant.now().plus(Duration.ofDays(1));
    private boolean isAuthority;
    private boolean isOnlyForServers;

    private Builder(String name) {
      subject = new X500Name("CN=" + name);
    }

    public Builder host(String nameOrAddress) {
      host = nameOrAddress;
      return this;
    }

    public Builder algorithm(String name) {
      algorithm = name;
      return this;
    }

    public Builder validFrom(Instant instant) {
      start = instant;
      return this;
    }

    public Builder validUntil(Instant instant) {
      end = instant;
      return this;
    }

    public Builder asAuthority() {
      isAuthority = true;
      return this;
    }

    public Builder onlyForServers() {
      isOnlyForServers = true;
      return this;
    }

    public TestCertificate selfSigned() {
      return signedBy(null);
    }

    public TestCertificate signedBy(TestCertificate issuer) {
      try {
        KeyPair keys = KeyPairGenerator.getInstance(algorithm).generateKeyPair();
        TBSCertificate content = content(keys, issuer);
        Signature signature = Signature.getInstance("SHA256withECDSA");
        signature.initSign((issuer == null ? keys : issuer.keys).getPrivate());
        signature.update(content.getEncoded());
        ASN1Encodable[] parts = {
          content, content.getSignature(), new DERBitString(signature.sign())
        };
        Certificate signed =
            CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(new DERSequence(parts).getEncoded()));
        return new TestCertificate((X509Certificate) signed, keys);
      } catch (IOException | GeneralSecurityException e) {
        throw new AssertionError(e);
      }
    }

    private TBSCertificate content(KeyPair keys, TestCertificate issuer) throws IOException {
      ExtensionsGenerator extensions = new ExtensionsGenerator();
      extensions.addExtension(Extension.basicConstraints, true, new BasicConstraints(isAuthority));
      int type = Character.isDigit(host.charAt(0)) ? GeneralName.iPAddress : GeneralName.dNSName;
      extensions.addExtension(
          Extension.subjectAlternativeName, false, new GeneralNames(new GeneralName(type, host)));
      if (isOnlyForServers) {
        extensions.addExtension(
            Extension.extendedKeyUsage, false, new ExtendedKeyUsage(KeyPurposeId.id_kp_serverAuth));
      }
      V3TBSCertificateGenerator content = new V3TBSCertificateGenerator();
      content.setSerialNumber(new ASN1Integer(BigInteger.valueOf(SERIALS.incrementAndGet())));
      content.setSubject(subject);
      content.setIssuer(
          issuer == null
              ? subject
              : X500Name.getInstance(issuer.certificate.getSubjectX500Principal().getEncoded()));
      content.setStartDate(new Time(Date.from(start)));
      content.setEndDate(new Time(Date.from(end)));
      content.setSubjectPublicKeyInfo(
          SubjectPublicKeyInfo.getInstance(keys.getPublic().getEncoded()));
      content.setSignature(new AlgorithmIdentifier(X9ObjectIdentifiers.ecdsa_with_SHA256));
      content.setExtensions(extensions.generate());
      return content.generateTBSCertificate();
    }
  }

  public String pem() {
    try {
      return pem("CERTIFICATE", certificate.getEncoded());
    } catch (GeneralSecurityException e) {
      throw new AssertionError(e);
    }
  }

  public static String pem(String label, byte[] der) {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    return "-----BEGIN %s-----\n%s\n-----END %1$s-----\n".formatted(label, body);
  }

  /** Returns the private key in PKCS #8. */
  public String keyPem() {
    return pem("PRIVATE KEY", keys.getPrivate().getEncoded());
  }

  /** Writes the certificate alone. */
  public Path write(Path file) {
    return write(file, pem());
  }

  /** Writes the key and the certificate into one file. */
  public Path writeWithKey(Path file) {
    return write(file, keyPem() + pem());
  }

  private static Path write(Path file, String text) {
    try {
      return Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns a context that shows this certificate, and trusts only the given one. */
  public SSLContext trusting(TestCertificate authority) {
    try {
      KeyStore own = KeyStore.getInstance("JKS");
      own.load(null, null);
      own.setKeyEntry("own", keys.getPrivate(), new char[0], new Certificate[] {certificate});
      KeyManagerFactory keyManagers = KeyManagerFactory.getInstance("SunX509");
      keyManagers.init(own, new char[0]);
      KeyStore trusted = KeyStore.getInstance("JKS");
      trusted.load(null, null);
      trusted.setCertificateEntry("authority", authority.certificate);
      TrustManagerFactory trustManagers = TrustManagerFactory.getInstance("PKIX");
      trustManagers.init(trusted);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keyManagers.getKeyManagers(), trustManagers.getTrustManagers(), null);
      return context;
    } catch (IOException | GeneralSecurityException e) {
      throw new AssertionError(e);
    }
  }
}
