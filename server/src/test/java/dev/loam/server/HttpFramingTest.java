package dev.loam.server;

import static dev.loam.server.RawHttp.USUAL;
import static dev.loam.server.RawHttp.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.remote.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpFramingTest extends ServerFixture {
  @Test
  void pipelinedRequestsSeeEarlierWritesAndNoLaterOnes() throws IOException {
    Random random = new Random(1);
    StringBuilder requests = new StringBuilder();
    List<String> expected = new ArrayList<>();
    String value = "0";
    store.put(Key.of("a"), Value.of(0));
    for (int i = 0; i < 400; i++) {
      boolean isWrite = random.nextInt(3) > 0;
      if (isWrite) {
        // A long value goes through the workers, both ways.
        value = "\"" + i + "x".repeat(random.nextInt(25) == 0 ? 200_000 : 0) + "\"";
      }
      requests.append(request(isWrite ? "PUT" : "GET", "/v1/tree/a", isWrite ? value : ""));
      expected.add(isWrite ? "" : value);
    }
    try (RawHttp http = connect()) {
      CompletableFuture<?> sent =
          CompletableFuture.runAsync(
              () -> {
                try {
                  http.send(requests.toString()).endOutput();
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              });
      for (String body : expected) {
        assertThat(http.receive().body()).isEqualTo(body);
      }
      assertThat(http.rest()).isEmpty();
      sent.join();
    }
  }

  @Test
  void headGivesTheHeadersOfGetAndNoBody() throws IOException {
    store.put(Key.of("short"), Value.of(12));
    store.put(Key.of("long"), Value.of("x".repeat(300_000)));
    try (RawHttp http = connect()) {
      http.send(
          request("HEAD", "/v1/tree/short", "")
              + request("HEAD", "/v1/tree/long", "")
              + request("GET", "/v1/tree/short", ""));
      assertThat(http.head().headers())
          .containsEntry("content-length", "2")
          .containsKeys("etag", "date");
      assertThat(http.head().status()).isEqualTo(200);
      assertThat(http.receive().body()).isEqualTo("12");
    }
  }

  @Test
  void unknownRoutesAndMethodsKeepTheConnection() throws IOException {
    try (RawHttp http = connect()) {
      assertThat(http.send(request("PUT", "/v1/treehouse", "1")).receive().status()).isEqualTo(404);
      RawHttp.Received refused = http.send(request("GET", "/v1/txn", "")).receive();
      assertThat(refused.status()).isEqualTo(405);
      assertThat(refused.headers()).containsEntry("allow", "OPTIONS, POST");
      assertThat(http.send(request("OPTIONS", "*", "")).receive().status()).isEqualTo(204);
      assertThat(http.send(request("GET", "/v1/tree/%4", "")).receive().status()).isEqualTo(400);
      assertThat(http.send(request("GET", "http://localhost/v1/tree", "")).receive().body())
          .isEqualTo("{}");
    }
  }

  @Test
  void aChunkedBodyIsAskedForAndTaken() throws IOException {
    try (RawHttp http = connect()) {
      http.send(
          "PUT /v1/tree/a HTTP/1.1\r\n"
              + USUAL
              + "Expect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n");
      assertThat(http.head().status()).isEqualTo(100);
      assertThat(http.send("2\r\n[1\r\n1\r\n]\r\n0\r\n\r\n").receive().status()).isEqualTo(201);
    }
    assertThat(store.get(Key.of("a"))).hasValue(Value.parse("[1]"));
  }

  @Test
  void anOldClientGetsALongBodyWithoutChunks() throws IOException {
    String text = "x".repeat(300_000);
    store.put(Key.of("a"), Value.of(text));
    try (RawHttp http = connect()) {
      assertThat(http.send("GET /v1/tree/a HTTP/1.0\r\n" + USUAL + "\r\n").head().headers())
          .containsEntry("connection", "close");
      assertThat(http.rest()).isEqualTo("\"" + text + "\"");
    }
  }

  @Test
  void anOfferOfHttp2IsPassedOver() throws IOException {
    try (RawHttp http = connect()) {
      http.send(
          "GET /healthz HTTP/1.1\r\n" + USUAL + "Connection: Upgrade\r\nUpgrade: h2c\r\n\r\n");
      assertThat(http.receive().status()).isEqualTo(200);
      assertThat(http.send(request("GET", "/healthz", "")).receive().status()).isEqualTo(200);
    }
  }

  @Test
  void anOldClientsOfferOfAnUpgradeIsPassedOver() throws IOException {
    try (RawHttp http = connect()) {
      assertThat(http.send(upgrade("1.0")).head().status()).isEqualTo(426);
    }
  }

  @Test
  void aClientThatLeavesWhileItsUpgradeWaitsIsLetGo() throws IOException {
    try (RawHttp http = connect()) {
      http.send(request("PUT", "/v1/tree/a", "1") + upgrade("1.1")).endOutput();
      assertThat(http.receive().status()).isEqualTo(201);
      assertThat(http.rest()).startsWith("HTTP/1.1 101");
    }
  }

  private static String upgrade(String version) {
    return "GET %s HTTP/%s\r\n%sConnection: Upgrade\r\nUpgrade: %s\r\n\r\n"
        .formatted(Wire.PATH, version, USUAL, Wire.PROTOCOL);
  }

  @Test
  void optionsIgnoresConditions() {
    assertThat(server.send("OPTIONS", "/v1/tree/a", "", "If-Match", "*").statusCode())
        .isEqualTo(204);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      400 | Content-Length: -1~~
      400 | Content-Length: 1~Content-Length: 2~~12
      400 | Content-Length: 99999999999999999999~~
      400 | No colon here~~
      400 | Transfer-Encoding: chunked~~1~1~zz~
      400 | Transfer-Encoding: chunked~Content-Length: 1~~1~1~0~~
      501 | Transfer-Encoding: gzip, chunked~~1~1~0~~
      413 | Content-Length: 33554433~~
      413 | Content-Length: 9999999999~Expect: 100-continue~~
      415 | Content-Length: 1000000~Content-Encoding: gzip~~
      """)
  void aRequestThatCannotBeReadEndsItsConnectionOnly(int status, String rest) throws IOException {
    try (RawHttp other = connect();
        RawHttp http = connect()) {
      http.send(
          request("PUT", "/v1/tree/before", "1")
              + "PUT /v1/tree/a HTTP/1.1\r\n"
              + USUAL
              + rest.replace("~", "\r\n")
              + request("PUT", "/v1/tree/after", "1"));
      assertThat(http.receive().status()).isEqualTo(201);
      RawHttp.Received refusal = http.receive();
      assertThat(refusal.status()).isEqualTo(status);
      assertThat(refusal.headers()).containsEntry("connection", "close");
      assertThat(http.rest()).isEmpty();
      assertThat(other.send(request("GET", "/v1/tree", "")).receive().body())
          .isEqualTo(quoted("{'before':1}"));
    }
  }

  @Test
  void aBadHeadIsToldWhatIsWrong() throws IOException {
    Map<String, Integer> statuses =
        Map.of(
            "\u0001\u0002 junk\r\n\r\n",
            400,
            "GET / HTTP/1.1\r\n\r\n",
            400,
            "GET / HTTP/1.1\r\nHost: a\r\nHost: a\r\n\r\n",
            400,
            "GET / HTTP/2.0\r\n\r\n",
            505,
            request("GET", "/" + "a".repeat(70_000), ""),
            414,
            "GET / HTTP/1.1\r\nX: " + "a".repeat(33_000) + "\r\n\r\n",
            431,
            "GET / HTTP/1.1\r\n" + "X: a\r\n".repeat(201) + "\r\n",
            431);
    for (Map.Entry<String, Integer> bad : statuses.entrySet()) {
      try (RawHttp http = connect()) {
        assertThat(http.send(bad.getKey()).receive().status()).isEqualTo(bad.getValue());
      }
    }
  }

  @Test
  void aRequestThatBreaksOffIsNotApplied() throws IOException {
    try (RawHttp http = connect()) {
      String whole = request("PUT", "/v1/tree/a", "12345");
      http.send(whole.substring(0, whole.length() - 2)).endOutput();
      assertThat(http.rest()).doesNotStartWith("HTTP/1.1 2");
    }
    assertThat(store.get(Key.of("a"))).isEmpty();
  }

  @Test
  void aClientThatSendsAllOfAnOversizedChunkedBodyStillGetsTheRefusal() throws IOException {
    try (RawHttp http = connect()) {
      http.send("PUT /v1/tree/a HTTP/1.1\r\n" + USUAL + "Transfer-Encoding: chunked\r\n\r\n");
      String chunk = "100000\r\n" + " ".repeat(1 << 20) + "\r\n";
      for (int i = 0; i < 40; i++) {
        http.send(chunk);
      }
      assertThat(http.receive().body()).contains("32 MiB");
    }
  }
}
