package dev.loam.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.LoamException;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Response;
import dev.loam.server.http.Route;
import dev.loam.server.net.LocalRead;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A bug is logged with its stack, and answered as something that no client tries again. */
class DoorBugsTest {
  private final PrintStream standardError = System.err;
  private final ByteArrayOutputStream log = new ByteArrayOutputStream();
  private final AtomicInteger bugCount = new AtomicInteger();
  private boolean isError;

  @TempDir Path store;

  @BeforeEach
  void captureTheLog() {
    System.setErr(new PrintStream(log, true, UTF_8));
  }

  @AfterEach
  void releaseTheLog() {
    System.setErr(standardError);
  }

  private Response bug() {
    bugCount.incrementAndGet();
    if (isError) {
      throw new NoClassDefFoundError("planted");
    }
    throw new ArithmeticException("planted");
  }

  /** Returns a clock that fails for requests, and works for the store's upkeep. */
  private InstantSource failingClock() {
    return () -> {
      if (Thread.currentThread().getName().matches("loam-(loop|worker).*")) {
        bug();
      }
      return Instant.now();
    };
  }

  private void assertReported(HttpResponse<String> response) {
    assertThat(ServerFixture.problem(500, response)).doesNotContain("planted");
    assertThat(Value.parse(response.body()).fetch("kind").asString()).isEqualTo("internal");
    assertLogged();
  }

  private void assertLogged() {
    assertThat(log.toString(UTF_8)).contains("planted", "at dev.loam.server.DoorBugsTest.bug(");
    log.reset();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void inAnyStageOfARoute(boolean throwsError) {
    isError = throwsError;
    LocalRead read = (context, out) -> bug();
    Route[] routes = {
      new Route("GET", "/handler", request -> bug()),
      new Route("GET", "/worker", request -> new Answer.Blocking(this::bug)),
      new Route("GET", "/read", request -> Answer.print(request, read, Response.TEXT)),
      new Route("GET", "/response", request -> Answer.run(new Reads.Revision(), result -> bug()))
    };
    try (InProcessDoors doors = new InProcessDoors(store, InstantSource.system(), routes)) {
      for (Route route : routes) {
        assertReported(TestServer.send("GET", doors.uri.resolve(route.path()), ""));
      }
    }
  }

  @Test
  void inTheCheckOfHealth() {
    try (InProcessDoors doors = new InProcessDoors(store, failingClock())) {
      assertReported(TestServer.send("GET", doors.uri.resolve("/healthz"), ""));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void inAReadOfTheJavaClient(boolean throwsError) {
    isError = throwsError;
    try (InProcessDoors doors = new InProcessDoors(store, failingClock());
        Store remote = Loam.connect(doors.uri, TestServer.TOKEN)) {
      assertThatThrownBy(() -> remote.get(Key.of("a")))
          .hasFieldOrPropertyWithValue("kind", LoamException.Kind.INTERNAL);
      assertLogged();
      assertThatThrownBy(() -> remote.read(tx -> tx.keys()))
          .hasFieldOrPropertyWithValue("kind", LoamException.Kind.INTERNAL);
      assertLogged();
      assertThat(bugCount).hasValue(2);
    }
  }
}
