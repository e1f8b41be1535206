package dev.loam.cluster.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.loam.LoamException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.ASN1Primitive;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.util.encoders.DecoderException;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;

/** The blocks of a PEM file. Blocks that are not asked for, and text between them, are ignored. */
final class PemFile {
  private static final String KEY = "PRIVATE KEY";

  private final Path file;
  private final List<PemObject> blocks = new ArrayList<>();

  PemFile(Path file) {
    this.file = file;
    try {
      // The reader sees a boundary only on a line of its own. It may follow a byte order mark,
      // indentation, or the end of another file that had no final newline.
      String text =
          Files.readString(file, ISO_8859_1).replaceAll("-----(BEGIN|END) [^-]+-----", "\n$0\n");
      PemReader reader = new PemReader(new StringReader(text));
      for (PemObject block = reader.readPemObject();
          block != null;
          block = reader.readPemObject()) {
        blocks.add(block);
      }
    } catch (NoSuchFileException e) {
      throw LoamException.invalid(file + " is missing; give a PEM file");
    } catch (AccessDeniedException e) {
      throw LoamException.invalid(file + " may not be read; let the server's user read it");
    } catch (IOException | DecoderException e) {
      throw LoamException.invalid(
          file + " cannot be read (" + e.getMessage() + "); give a whole PEM file");
    }
  }

  /** Returns the certificates in order, each once. There is at least one. */
  List<X509Certificate> certificates() {
    List<X509Certificate> found =
        blocks.stream()
            .filter(block -> block.getType().endsWith("CERTIFICATE"))
            .map(this::certificate)
            .distinct()
            .toList();
    if (found.isEmpty()) {
      throw LoamException.invalid(
          file + " holds no certificate; give a PEM file with a BEGIN CERTIFICATE line");
    }
    return found;
  }

  private X509Certificate certificate(PemObject block) {
    try {
      return (X509Certificate)
          CertificateFactory.getInstance("X.509")
              .generateCertificate(new ByteArrayInputStream(block.getContent()));
    } catch (CertificateException e) {
      throw LoamException.invalid(
          file + " holds a certificate that cannot be read (" + e.getMessage() + "); replace it");
    }
  }

  /**
   * Returns the first private key, which may be in PKCS #8, PKCS #1 or SEC1.
   *
   * @throws GeneralSecurityException if it is not of the public key's algorithm
   */
  PrivateKey privateKey(PublicKey counterpart) throws GeneralSecurityException {
    PemObject block =
        blocks.stream().filter(each -> each.getType().endsWith(KEY)).findFirst().orElse(null);
    if (block == null || block.getType().startsWith("OPENSSH")) {
      throw LoamException.invalid(
          file + " holds no private key for TLS; give a PEM file in PKCS #8, PKCS #1 or SEC1");
    } else if (block.getType().startsWith("ENCRYPTED") || !block.getHeaders().isEmpty()) {
      // The older formats mark encryption with headers, and have no other use for those.
      throw LoamException.invalid(
          "the key in %s is encrypted; decrypt it with: openssl pkey -in %1$s -out plain.key"
              .formatted(file));
    }
    byte[] pkcs8 = block.getType().equals(KEY) ? block.getContent() : toPkcs8(block, counterpart);
    return KeyFactory.getInstance(counterpart.getAlgorithm())
        .generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
  }

  /** PKCS #8 is a key in one of the older formats, together with the name of its algorithm. */
  private static byte[] toPkcs8(PemObject block, PublicKey counterpart)
      throws InvalidKeySpecException {
    try {
      return new PrivateKeyInfo(
              SubjectPublicKeyInfo.getInstance(counterpart.getEncoded()).getAlgorithm(),
              ASN1Primitive.fromByteArray(block.getContent()))
          .getEncoded();
    } catch (IOException | RuntimeException damaged) {
      throw new InvalidKeySpecException(damaged);
    }
  }
}
