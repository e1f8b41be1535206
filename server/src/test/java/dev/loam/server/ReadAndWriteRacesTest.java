package dev.loam.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Value;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Requests that must look at a key and act on it in one step, while a rival keeps changing it. */
class ReadAndWriteRacesTest extends ServerFixture {
  private static final Key A = Key.of("a");

  /** Returns each status and body that the request was answered with. */
  private Set<String> answersBesideARival(int count, String request) throws IOException {
    AtomicBoolean isOver = new AtomicBoolean();
    CompletableFuture<Void> rival =
        CompletableFuture.runAsync(
            () -> {
              while (!isOver.get()) {
                store.put(A, Value.of(1));
                store.delete(A);
              }
            });
    Set<String> answers = new HashSet<>();
    try (RawHttp http = connect()) {
      for (int i = 0; i < count; i++) {
        RawHttp.Received answer = http.send(request).receive();
        answers.add(answer.status() + (answer.status() == 200 ? " " + answer.body() : ""));
      }
    } finally {
      isOver.set(true);
      rival.join();
    }
    return answers;
  }

  @Test
  void aStaleReadGivesTheValueOrNothing() throws IOException {
    assertThat(answersBesideARival(1500, RawHttp.request("GET", "/v1/tree/a?stale", "")))
        .isNotEmpty()
        .isSubsetOf("200 1", "404");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"999999999\"", "\"foreign\", W/\"999999999\""})
  void aWriteGoesOnWhileTheKeyMovesAmongRevisionsThatItAllows(String tags) throws IOException {
    String put =
        "PUT /v1/tree/a HTTP/1.1\r\n%sIf-None-Match: %s\r\nContent-Length: 1\r\n\r\n2"
            .formatted(RawHttp.USUAL, tags);

    assertThat(answersBesideARival(100, put)).isNotEmpty().isSubsetOf("201", "204");
  }
}
