package dev.loam.internal.webhooks;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.TestCertificate;
import dev.loam.Value;
import dev.loam.internal.commands.topics.WebhookUrl;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One attempt, against a loopback socket that answers as it is told to. */
@Timeout(120)
class WebhookCallTest {
  private static final Value BODY = Value.parse("{}");
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  @ParameterizedTest
  @CsvSource({
    "HTTP/1.0 200 OK|Content-Length: 2||{},",
    "HTTP/1.1 204||,",
    "HTTP/1.1 100 Continue||HTTP/1.1 103 Early Hints|Link: x||HTTP/1.1 202 Accepted||,",
    "HTTP/1.1 100 Continue||HTTP/1.1 404 Not Found||, the subscriber answered 404",
    "200 OK|, the subscriber's reply is not HTTP",
    "'', the subscriber closed the connection without a reply"
  })
  void onlyAFinalStatusOf2xxAccepts(String reply, String failure) throws IOException {
    try (ServerSocket listener = new ServerSocket(0, 1, LOOPBACK)) {
      assertThat(exchange("http", listener, reply.replace("|", "\r\n"))).isEqualTo(failure);
    }
  }

  @Test
  void httpsNeedsATrustedCertificateForTheHost() throws Exception {
    TestCertificate own = TestCertificate.named("right").selfSigned();
    TestCertificate other = TestCertificate.named("wrong").host("127.0.0.2").selfSigned();
    SSLContext right = own.trusting(own);
    SSLContext wrong = other.trusting(other);
    SSLContext usual = SSLContext.getDefault();
    try {
      assertThat(overTls(right, right)).isNull();
      assertThat(overTls(right, wrong)).contains("signed by an authority that is not in");
      assertThat(overTls(wrong, wrong)).contains("No subject alternative names matching");
    } finally {
      SSLContext.setDefault(usual);
    }
  }

  private static String overTls(SSLContext subscriber, SSLContext trusted) throws IOException {
    SSLContext.setDefault(trusted);
    try (ServerSocket listener =
        subscriber.getServerSocketFactory().createServerSocket(0, 1, LOOPBACK)) {
      return exchange("https", listener, "HTTP/1.1 200 OK\r\n\r\n");
    }
  }

  /** Returns why the attempt failed, or null. */
  private static String exchange(String scheme, ServerSocket listener, String reply)
      throws IOException {
    WebhookUrl endpoint =
        WebhookUrl.parse(scheme + "://127.0.0.1:" + listener.getLocalPort()).orElseThrow();
    CompletableFuture<String> attempt =
        CompletableFuture.supplyAsync(
            () -> new WebhookCall(endpoint, AddressGuard.loopbackOnly()).send(7, BODY));
    try (Socket connection = listener.accept()) {
      for (int next = 0; next != '}' && next >= 0; ) {
        next = connection.getInputStream().read();
      }
      connection.getOutputStream().write(reply.getBytes(US_ASCII));
    } catch (SSLException | SocketException refusedByTheCaller) {
      // The caller has hung up, and its own account of why is what is checked.
    }
    return attempt.join();
  }
}
