package dev.loam.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.loam.Backoff;
import dev.loam.Durations;
import dev.loam.LoamException;
import dev.loam.Schedule;
import dev.loam.Value;
import dev.loam.When;
import dev.loam.Where;
import dev.loam.internal.commands.steps.Rate;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.fields.Field;
import dev.loam.internal.value.fields.Glob;
import dev.loam.internal.value.json.JsonReader;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** Any text is refused in one line, or gives something that is written and read back the same. */
class TextFuzzTest {
  static Stream<byte[]> durations() {
    return utf8("500ms", "7d1h30m5s", "30", "365000d1ms", "99999999999999999999s");
  }

  @MethodSource
  @FuzzTest(maxDuration = "30s")
  void durations(byte[] text) {
    ifAccepted(
        () -> Durations.parse(new String(text, UTF_8)),
        duration -> {
          assertThat(duration).isBetween(Duration.ZERO, Duration.ofMillis(Limits.DURATION_MILLIS));
          assertThat(Durations.parse(Durations.format(duration))).isEqualTo(duration);
        });
  }

  static Stream<byte[]> cronLines() {
    return utf8(
        "30 2 * * MON-FRI",
        "*/15 0-6,22 1,15 jan-mar/2 sun-7",
        "0 0 29 2 *",
        "0 0 31 4 *",
        "@weekly",
        "0 0 L * 1#2",
        "0 0 1\n1 *");
  }

  @MethodSource
  @FuzzTest(maxDuration = "30s")
  void cronLines(byte[] text) {
    ifAccepted(() -> Schedule.of(new String(text, UTF_8), "Europe/Berlin"), this::checkTimesFollow);
  }

  static Stream<byte[]> zones() {
    return utf8("Europe/Berlin", "Australia/Lord_Howe", "Pacific/Apia", "UTC+5", "-18:00", "Mars");
  }

  @MethodSource
  @FuzzTest(maxDuration = "30s")
  void zones(byte[] text) {
    ifAccepted(() -> Schedule.of("30 2 * * *", new String(text, UTF_8)), this::checkTimesFollow);
  }

  /** It starts just before the clocks of Europe go forward, and just before they go back. */
  private void checkTimesFollow(Schedule schedule) {
    for (String start : List.of("2027-03-28T00:59:30Z", "2027-10-31T00:59:30Z")) {
      Instant time = Instant.parse(start);
      for (int i = 0; i < 3; i++) {
        Instant next = schedule.next(time);
        assertThat(next).isAfter(time).isEqualTo(schedule.next(next.minusMillis(1)));
        time = next;
      }
    }
  }

  static Stream<byte[]> rates() {
    return utf8("5/1m", "5/m", "1000000/365000d", "0/1s", "1/0s", "/", "+2/1h30m");
  }

  @MethodSource
  @FuzzTest(maxDuration = "30s")
  void rates(byte[] text) {
    ifAccepted(
        () -> Rate.parse(new String(text, UTF_8)),
        rate -> {
          assertThat(rate.starts()).isPositive();
          assertThat(rate.periodMillis()).isPositive();
          assertThat(Rate.parse(rate.toString())).isEqualTo(rate);
        });
  }

  static Stream<byte[]> backoffs() {
    return utf8("1s..1m", "0", "5s", "365000d", "1m..1s", "..", "1ms..365000d");
  }

  @MethodSource
  @FuzzTest(maxDuration = "30s")
  void backoffs(byte[] text) {
    ifAccepted(
        () -> Backoff.parse(new String(text, UTF_8)),
        backoff -> {
          assertThat(backoff.pauseMillis(Long.MAX_VALUE, 0.5))
              .isBetween(backoff.firstMillis(), backoff.longestMillis());
          assertThat(Backoff.parse(backoff.toString())).isEqualTo(backoff);
        });
  }

  static Stream<byte[]> pointsInTime() {
    return utf8(
        "1041",
        "2h",
        "2027-01-02",
        "2027-01-02T09:30",
        "2027-01-02 09:30:15.5 01:00",
        "0000-01-01");
  }

  @MethodSource
  @FuzzTest(maxDuration = "30s")
  void pointsInTime(byte[] text) {
    ifAccepted(
        () -> When.parse(new String(text, UTF_8)),
        when -> assertThat(When.parse(when.toString())).isEqualTo(when));
  }

  static Stream<byte[]> json() {
    return utf8(
        "{\"a\":[1.10,-0,1e999,null,true],\"\\u00e9\\ud83d\\ude00\":\"\\n\"}",
        "[{\"$bytes\":\"AP8=\"},{\"$$bytes\":\"AP8=\"},{\"$bytes\":1}]",
        "{\"a\":1,\"a\":\"\\ud800\"}");
  }

  @MethodSource
  @FuzzTest(maxDuration = "30s")
  void json(byte[] text) {
    ifAccepted(
        () -> JsonReader.parse(text),
        value -> assertThat(Value.parse(value.toJson())).isEqualTo(value));
  }

  static Stream<byte[]> tests() {
    return utf8("a.b>=1", "!a\\.b.-1", ":name~[!a-z]*", ".!==", "\\ a\\=<\\", "a..b");
  }

  @MethodSource
  @FuzzTest(maxDuration = "30s")
  void tests(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    ifAccepted(
        () -> Where.parse(text),
        test -> assertThat(text).contains(test.field()).endsWith(test.operand()));
  }

  static Stream<byte[]> fields() {
    return utf8("a.b", ":name", " a,b\\ ", "-1", "!=<>~");
  }

  /** Any name has a field that stands for just that name, in a test and in a list of fields. */
  @MethodSource
  @FuzzTest(maxDuration = "30s")
  void fields(byte[] bytes) {
    String name = new String(bytes, UTF_8);
    ifAccepted(() -> Field.parse(name), field -> assertThat(field).hasToString(name));
    if (!name.isEmpty() && name.length() <= 512) {
      String path = Where.path(name);
      Field field = Field.parse(path);
      assertThat(field.depth()).isOne();
      assertThat(field.name(0)).isEqualTo(name.getBytes(UTF_8));
      assertThat(Where.parse(path + "=x")).isEqualTo(Where.equal(path, "x"));
      assertThat(Field.split(path + ",x", ',')).containsExactly(path, "x");
    }
  }

  static Stream<byte[]> globs() {
    return utf8("*a?[!b-dé]\nxaéz", "[]-\\]]*[\n]x[", "\\*\\\n*\\", "[^é-😀]\n😀");
  }

  /** The first line is a pattern, and the rest a text. */
  @MethodSource
  @FuzzTest(maxDuration = "30s")
  void globs(byte[] bytes) {
    String[] parts = (new String(bytes, UTF_8) + "\n").split("\n", -1);
    byte[] text = parts[1].getBytes(UTF_8);
    ifAccepted(
        () -> new Glob("*" + parts[0]),
        looser -> {
          if (new Glob(parts[0]).matches(text, 0, text.length)) {
            assertThat(looser.matches(text, 0, text.length)).isTrue();
          }
        });
    ifAccepted(
        () -> new Glob(parts[1].replaceAll("[*?\\[\\\\]", "\\\\$0")),
        exact -> assertThat(exact.matches(text, 0, text.length)).isTrue());
  }

  private static <T> void ifAccepted(Supplier<T> parser, Consumer<T> check) {
    T parsed;
    try {
      parsed = parser.get();
    } catch (LoamException refusal) {
      assertThat(refusal.getMessage()).doesNotContain("\n", "\r");
      return;
    }
    check.accept(parsed);
  }

  private static Stream<byte[]> utf8(String... texts) {
    return Stream.of(texts).map(text -> text.getBytes(UTF_8));
  }
}
