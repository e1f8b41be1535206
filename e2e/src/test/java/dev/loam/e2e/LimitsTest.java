package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.LoamException;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.value.Limits;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each limit on a value, at it and one past it, through each door, with heaps of 256 MB. */
class LimitsTest {
  private static final Sandbox BOX = new Sandbox();
  private static final String STORED = "stored";
  private static Doors doors;
  private static Store remote;

  /** A way to store JSON under a name. */
  enum Door {
    HTTP(1),
    TRANSACTION(1),
    QUERY(1),
    WIRE(1),
    SHELL(1),
    APOCRYPHA(2),
    SPEEDY(2),
    SCALARIS(2),
    HUMUS(3);

    /** The number of names in the key that the value gets. */
    final int keyDepth;

    Door(int keyDepth) {
      this.keyDepth = keyDepth;
    }
  }

  @BeforeAll
  static void serve() {
    BOX.environment().put("LOAM_JAVA_OPTS", "-Xmx256m");
    doors = Doors.start(BOX);
    remote = Loam.connect(doors.server().uri(), doors.server().token());
  }

  @AfterAll
  static void stop() throws IOException {
    try (BOX) {
      remote.close();
      doors.server().stop().ok();
    }
  }

  @ParameterizedTest
  @EnumSource
  void namesDepthAndDigits(Door door) throws IOException {
    assertThat(put(door, "n".repeat(Limits.NAME_BYTES), "1")).isEqualTo(STORED);
    assertThat(put(door, "n".repeat(Limits.NAME_BYTES + 1), "1")).contains("4 KiB");
    assertLimit(door, Limits.NAME_BYTES, "4 KiB", n -> "{" + string(n) + ":1}");
    assertLimit(door, Limits.NUMBER_DIGITS, "1,000 digits", "9"::repeat);
    assertLimit(door, Limits.DEPTH - door.keyDepth, "256", n -> "[".repeat(n) + 1 + "]".repeat(n));
  }

  /** A whole Scalaris request has a lower limit, and a word of a query is itself one scalar. */
  @Tag("long")
  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"SCALARIS", "QUERY"})
  void scalarsAndRequests(Door door) throws IOException {
    assertLimit(door, Limits.SCALAR_BYTES, "16 MiB", LimitsTest::string);
    String part = string(Limits.COMMIT_BYTES / 4 - 64);
    String nearlyAll = "[" + String.join(",", part, part, part, part);
    assertThat(put(door, "k", nearlyAll + "]")).isEqualTo(STORED);
    assertThat(put(door, "k", nearlyAll + "," + string(256) + "]")).contains("32 MiB");
  }

  @Tag("long")
  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "SCALARIS")
  void tinyValues(Door door) throws IOException {
    assertThat(put(door, "k", "[" + "0,".repeat(600_000) + "0]")).isEqualTo(STORED);
    assertThat(put(door, "k", "[" + "0,".repeat(2_000_000) + "0]")).contains("650,000");
  }

  private static void assertLimit(Door door, int most, String named, IntFunction<String> json)
      throws IOException {
    assertThat(put(door, "k", json.apply(most))).isEqualTo(STORED);
    assertThat(put(door, "k", json.apply(most + 1))).contains(named).hasSizeLessThan(400);
  }

  /** Returns {@link #STORED}, or the refusal. */
  private static String put(Door door, String name, String json) throws IOException {
    String key = Value.of(name).toJson();
    return switch (door) {
      case HTTP -> send("http", "PUT", "/v1/tree/" + name, json);
      case TRANSACTION -> {
        String operation = "{\"op\":\"put\",\"key\":[" + key + "],\"value\":" + json + "}";
        yield send("http", "POST", "/v1/txn", "{\"operations\":[" + operation + "]}");
      }
      case QUERY -> {
        String words = "[\"-r\"," + key + ",\"--set\",\"" + json.replace("\"", "\\\"") + "\"]";
        yield send("http", "POST", "/v1/query", words);
      }
      case WIRE -> putOverTheWire(name, json);
      case SHELL -> {
        BOX.write("value.json", json);
        Result result = BOX.bash("loam -r " + name + " --set - <value.json");
        yield result.status() == 0 ? STORED : result.failure(2);
      }
      case APOCRYPHA -> {
        String reply = doors.apocrypha(name, "--set", json);
        yield reply.isEmpty() ? STORED : reply;
      }
      case SPEEDY -> send("speedy", "POST", "/kv/", "{\"key\":" + key + ",\"value\":" + json + "}");
      case SCALARIS -> {
        String reply =
            doors.scalaris("write", key + ",{\"type\":\"as_is\",\"value\":" + json + "}");
        yield reply.contains("\"ok\"") ? STORED : reply;
      }
      case HUMUS -> send("humus", "POST", "/" + name, json);
    };
  }

  private static String putOverTheWire(String name, String json) {
    try {
      remote.put(Key.of(name), Value.parse(json));
      return STORED;
    } catch (LoamException refusal) {
      return refusal.getMessage();
    }
  }

  private static String send(String door, String method, String path, String body) {
    HttpResponse<String> response = doors.send(door, method, path, body);
    return response.statusCode() < 300 ? STORED : response.body();
  }

  private static String string(int length) {
    return "\"" + "x".repeat(length) + "\"";
  }
}
