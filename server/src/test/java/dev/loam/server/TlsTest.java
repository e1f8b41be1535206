package dev.loam.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.TestCertificate;
import java.net.Socket;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsTest {

  @TempDir Path directory;

  @Test
  void theNativeListenerSpeaksOnlyTls() throws Exception {
    TestCertificate own = TestCertificate.named("loam").selfSigned();
    Path certificate = own.write(directory.resolve("certificate"));
    Path key = Files.writeString(directory.resolve("key"), own.keyPem());
    SSLContext context = own.trusting(own);
    HttpClient client = HttpClient.newBuilder().sslContext(context).build();

    try (TestServer server =
        TestServer.start(
            directory.resolve("store"), "--tls-cert=" + certificate, "--tls-key=" + key)) {
      try (RawHttp plain = new RawHttp(server.address("http"))) {
        assertThat(plain.send(RawHttp.request("GET", "/healthz", "")).rest()).doesNotContain("200");
      }
      assertThat(server.uri()).hasScheme("https");
      String json = "\"" + "x".repeat(500_000) + "\"";
      HttpRequest.Builder request =
          HttpRequest.newBuilder(server.uri().resolve("/v1/tree/a"))
              .header("Authorization", "Bearer " + TestServer.TOKEN);
      client.send(
          request.PUT(HttpRequest.BodyPublishers.ofString(json)).build(),
          HttpResponse.BodyHandlers.discarding());
      assertThat(client.send(request.GET().build(), HttpResponse.BodyHandlers.ofString()).body())
          .isEqualTo(json);
      HttpRequest scrape = request.uri(server.uri().resolve("/metrics")).build();
      String sample = "loam_certificate_expiry_timestamp_seconds{certificate=\"listener\"} ";
      double end = (double) own.certificate().getNotAfter().toInstant().getEpochSecond();
      assertThat(client.send(scrape, HttpResponse.BodyHandlers.ofString()).body())
          .contains(sample + end);
      try (Socket last =
          context.getSocketFactory().createSocket("127.0.0.1", server.uri().getPort())) {
        last.getOutputStream()
            .write(("GET /v1/tree/a HTTP/1.0\r\n" + RawHttp.USUAL + "\r\n").getBytes(UTF_8));
        assertThat(last.getInputStream().readAllBytes()).asString().endsWith(json);
      }
    }
    Files.writeString(key, TestCertificate.named("another").selfSigned().keyPem());
    assertThatThrownBy(() -> new ListenerTls(certificate, key)).hasMessageContaining("not the key");
  }
}
