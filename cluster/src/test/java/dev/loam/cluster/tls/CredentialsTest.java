package dev.loam.cluster.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.LoamException;
import dev.loam.LoamException.Kind;
import dev.loam.TestCertificate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CredentialsTest {
  private static final TestCertificate CA = TestCertificate.authority("ca");
  private static final TestCertificate EC = TestCertificate.named("ec").signedBy(CA);
  private static final TestCertificate RSA =
      TestCertificate.named("rsa").algorithm("RSA").signedBy(CA);
  private static final String EC_PARAMETERS =
      "-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n";

  @TempDir Path directory;

  /** Returns a key in PKCS #1 or SEC1. */
  private static String traditional(TestCertificate owner) {
    byte[] inner =
        PrivateKeyInfo.getInstance(owner.keys().getPrivate().getEncoded())
            .getPrivateKey()
            .getOctets();
    return TestCertificate.pem(owner.keys().getPrivate().getAlgorithm() + " PRIVATE KEY", inner);
  }

  private Credentials load(String text) throws IOException {
    Path file = Files.writeString(directory.resolve("both.pem"), text);
    return new Credentials(file, file);
  }

  private AbstractThrowableAssert<?, ?> assertRefused(Kind kind, String text) {
    return assertThatThrownBy(() -> load(text))
        .isInstanceOfSatisfying(LoamException.class, e -> assertThat(e.kind()).isEqualTo(kind))
        .hasMessageContaining("both.pem");
  }

  static Stream<TestCertificate> owners() {
    return Stream.of(EC, RSA);
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("owners")
  void filesLoadAsPeopleHaveThem(TestCertificate owner) throws IOException {
    String chain = owner.pem() + CA.pem();
    for (String key : List.of(owner.keyPem(), traditional(owner))) {
      for (String text :
          List.of(
              key + chain,
              chain + EC_PARAMETERS + key,
              (key + chain).replace("\n", "\r\n"),
              (key + chain).replace('\n', ' '),
              (key + chain).indent(4),
              "\uFEFF" + key + chain,
              key.strip() + owner.pem().strip() + chain.strip(),
              "Bag Attributes\n    friendlyName: é\n" + key + "subject=CN = x\n" + chain)) {
        Credentials loaded = load(text);
        assertThat(loaded.chain()).containsExactly(owner.certificate(), CA.certificate());
        assertThat(loaded.key().getEncoded()).isEqualTo(owner.keys().getPrivate().getEncoded());
      }
    }
  }

  @Test
  void anEdwardsKeyLoads() throws IOException {
    TestCertificate owner = TestCertificate.named("ed").algorithm("Ed25519").signedBy(CA);
    assertThat(load(owner.keyPem() + owner.pem()).key()).isEqualTo(owner.keys().getPrivate());
  }

  @Test
  void anotherKeyIsRefused() {
    TestCertificate otherRsa = TestCertificate.named("other").algorithm("RSA").signedBy(CA);
    for (String text :
        List.of(
            EC.pem() + CA.keyPem(),
            EC.pem() + traditional(CA),
            EC.pem() + RSA.keyPem(),
            EC.pem() + traditional(RSA),
            RSA.pem() + traditional(EC),
            RSA.pem() + traditional(otherRsa),
            CA.pem() + EC.pem() + EC.keyPem())) {
      assertRefused(Kind.INVALID, text).hasMessageContaining("is not the key of the first");
    }
  }

  @Test
  void anEncryptedKeyGetsTheCommandThatDecryptsIt() {
    String headers = "KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n";
    for (String key :
        List.of(
            TestCertificate.pem("ENCRYPTED PRIVATE KEY", new byte[48]),
            traditional(EC).replaceFirst("KEY-----\n", headers))) {
      assertRefused(Kind.INVALID, key + EC.pem())
          .hasMessageContainingAll("encrypted", "openssl pkey -in");
    }
  }

  @Test
  void aFileThatIsCutShortAnywhereIsRefusedWithoutQuotingIt() {
    String whole = EC.pem() + traditional(EC);
    String secret = traditional(EC).lines().skip(1).findFirst().orElseThrow().substring(12, 24);
    for (int length = 0; length < whole.lastIndexOf("-----END"); length += 7) {
      assertRefused(Kind.INVALID, whole.substring(0, length)).hasMessageNotContaining(secret);
    }
    assertRefused(Kind.INVALID, EC.pem() + traditional(EC).replace(secret, "!"))
        .hasMessageContaining("give a whole PEM file");
    assertRefused(Kind.INVALID, EC.pem() + TestCertificate.pem("EC PRIVATE KEY", new byte[0]));
  }

  @Test
  void aChainOfAnotherAuthorityIsRefused() {
    assertRefused(Kind.INVALID, EC.keyPem() + EC.pem() + TestCertificate.authority("other").pem())
        .hasMessageContaining("CN=other, another authority");
  }

  @Test
  void aCertificateMustBeValidNowAndOneFromTheFutureIsWorthAnotherStart() {
    Instant now = Instant.now();
    TestCertificate old = TestCertificate.named("a").validUntil(now.minusSeconds(9)).signedBy(CA);
    assertRefused(Kind.INVALID, old.keyPem() + old.pem()).hasMessageContaining("expired at");
    TestCertificate early = TestCertificate.named("b").validFrom(now.plusSeconds(999)).signedBy(CA);
    assertRefused(Kind.UNAVAILABLE, early.keyPem() + early.pem())
        .hasMessageContaining("not valid yet");
  }
}
