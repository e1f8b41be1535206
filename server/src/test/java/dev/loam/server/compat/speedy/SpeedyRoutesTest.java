package dev.loam.server.compat.speedy;

import static dev.loam.internal.webhooks.Receiver.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.server.TestServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SpeedyRoutesTest {
  @TempDir static Path directory;
  private static TestServer server;
  private static Store store;

  @BeforeAll
  static void start() {
    Path path = directory.resolve("store");
    server = TestServer.start(path, Map.of("REST_CACHE_ENTRY_TENURE", "7"), "--speedy=0");
    store = Loam.open(path);
  }

  @AfterAll
  static void stop() throws IOException {
    store.close();
    server.close();
  }

  @Test
  void aKeyIsCreatedReplacedReadAndDeleted() {
    assertThat(send("POST", "/kv/", "{\"key\":\"a/é\",\"value\":1}").statusCode()).isEqualTo(201);
    assertThat(send("PUT", "/kv", "{\"key\":\"a/é\",\"value\":[1.10],\"type\":1}").statusCode())
        .isEqualTo(200);
    assertThat(send("GET", "/kv/a%2F%C3%A9", "").body())
        .isEqualTo("{\"expires\":null,\"key\":\"a/é\",\"type\":1,\"value\":[1.10]}");
    assertThat(store.fetch(Key.of("kv", "a/é")).toJson()).isEqualTo("[1.10]");
    assertThat(send("DELETE", "/kv/a/%C3%A9", "").statusCode()).isEqualTo(204);
    assertThat(send("DELETE", "/kv/a/%C3%A9", "").statusCode()).isEqualTo(404);
    assertThat(send("GET", "/kv/a/%C3%A9", "").statusCode()).isEqualTo(404);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "type":1                        | sticky
          "type":"1"                      | sticky
          "type":2,"ttl":30               | ttl 30m
          "type":"2","expiry":"30"        | ttl 30m
          "type":2,"ttl":1.5,"expiry":"1.50" | ttl 1m30s
          "ttl":2                         | ttl 2m
          "type":null                     | ttl 7m
          """)
  void theTypeGivesTheLifetime(String fields, String lifetime) {
    send("POST", "/kv/", "{\"key\":\"life\",\"value\":null," + fields + "}");
    var stat = store.stat(Key.of("kv", "life")).orElseThrow();
    assertThat(stat.lifetime()).hasToString(lifetime);
    Value entry = Value.parse(send("GET", "/kv/life", "").body());
    assertThat(entry.fetch("expires"))
        .isEqualTo(stat.expires().map(end -> Value.of(end.toString())).orElse(Value.NULL));
    assertThat(entry.fetch("type").asLong())
        .isEqualTo(stat.lifetime().equals(Lifetime.sticky()) ? 1 : 2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"key":"kept","value":2,"type":3}                   | the type must be
          {"key":"kept","value":2,"type":true}                | the type must be
          {"key":"kept","value":2,"type":2}                   | needs a ttl
          {"key":"kept","value":2,"type":1,"ttl":5}           | never expires
          {"key":"kept","value":2,"ttl":5,"expiry":6}         | they differ
          {"key":"kept","value":2,"ttl":-1}                   | ttl must be
          {"key":"kept","value":2,"ttl":0}                    | ttl must be
          {"key":"kept","value":2,"expiry":"5m"}              | expiry must be
          {"key":"kept","value":2,"ttl":1e999999999}          | ttl must be
          {"key":"kept"}                                      | no value
          {"key":5,"value":2}                                 | key is text
          {"key":"","value":2}                                | key is text
          ["kept"]                                            | must be an object
          {"key":"kept",                                      | malformed JSON
          """)
  void badInputIsRefusedAndTheOldValueStays(String body, String cause) {
    store.put(Key.of("kv", "kept"), Value.of(1));
    HttpResponse<String> reply = send("POST", "/kv/", body);
    assertThat(reply.statusCode()).isEqualTo(400);
    assertThat(reply.body()).contains(cause);
    assertThat(store.fetch(Key.of("kv", "kept"))).isEqualTo(Value.of(1));
  }

  @Test
  void readingDoesNotKeepAKeyAlive() {
    send("POST", "/kv/", "{\"key\":\"brief\",\"value\":1,\"ttl\":0.002}");
    eventually(() -> send("GET", "/kv/brief", "").statusCode() == 404);
  }

  @Test
  void aDeleteWithoutAKeyRemovesNothing() {
    store.put(Key.of("kv", "safe"), Value.of(1));
    assertThat(send("DELETE", "/kv/", "").statusCode()).isEqualTo(400);
    assertThat(store.contains(Key.of("kv", "safe"))).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "0", "-5", "soon", "1e30"})
  void aBadTenureStopsTheStart(String tenure) {
    Map<String, String> environment = Map.of("REST_CACHE_ENTRY_TENURE", tenure);
    assertThatThrownBy(() -> TestServer.start(directory.resolve("no"), environment, "--speedy=0"))
        .hasMessageContaining("REST_CACHE_ENTRY_TENURE must be a number of minutes");
  }

  private static HttpResponse<String> send(String method, String path, String body) {
    URI uri = URI.create(server.uri("speedy") + path);
    return TestServer.send(method, uri, body, "Content-Type", "text/plain");
  }
}
