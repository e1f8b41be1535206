package dev.loam;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.BitSet;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What {@code Value.from} takes reads back, and the rest is refused. */
@SuppressWarnings({"UnusedVariable", "UnusedMethod"}) // Only reflection reads the samples.
class ObjectMappingTest {
  private static final OffsetDateTime NOON = OffsetDateTime.parse("2024-06-01T12:00:00.5+02:00");
  private static final ZonedDateTime PARIS = NOON.atZoneSameInstant(ZoneId.of("Europe/Paris"));

  record Empty() {}

  record Box<T>(T content) {}

  record Typed(Map<Integer, OffsetDateTime> times, Optional<String> note, double ratio) {}

  record Pen(Animal animal) {}

  record Herd(Set<Animal> animals) {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
  @JsonSubTypes(@JsonSubTypes.Type(Circle.class))
  interface Shape {}

  record Circle(int radius) implements Shape {}

  record Drawing(List<Shape> shapes) {}

  record Task(Runnable work) {}

  static class Animal {
    public String name = "Paul";
  }

  static class Octopus extends Animal {
    public int legs = 8;
  }

  static class OnlyPrivate {
    private final String name = "Paul";
  }

  static class PartlyPrivate {
    public String name = "Paul";
    private int legs;

    PartlyPrivate withLegs(int legs) {
      this.legs = legs;
      return this;
    }
  }

  @JsonIgnoreProperties("listed")
  static class Bean {
    private final Object lock = new Object();
    private boolean isActive;
    private transient int cached;
    @JsonIgnore private String secret;
    private String hidden;
    private String listed;
    public Set<Animal> pets;
    public AtomicLong count;
    public byte[] content;
    public Optional<String> unset;

    public boolean isActive() {
      return isActive;
    }

    public void setActive(boolean active) {
      isActive = active;
    }

    @JsonIgnore
    public String getHidden() {
      return hidden;
    }

    public String getDerived() {
      return isActive ? "yes" : "no";
    }
  }

  static Stream<Object> equalAfterwards() throws UnknownHostException {
    return Stream.of(
        NOON,
        PARIS,
        OffsetTime.parse("12:00+02:00"),
        PARIS.getZone(),
        Instant.ofEpochSecond(1, 1),
        LocalDate.of(2024, 2, 29),
        Duration.ofNanos(1),
        DayOfWeek.MONDAY,
        new UUID(1, 2),
        URI.create("http://example.org/"),
        Path.of("/srv/a b"),
        InetAddress.getByAddress(new byte[] {127, 0, 0, 1}),
        StandardCharsets.UTF_8,
        new BigDecimal("1.10"),
        'c',
        new Empty(),
        new Typed(Map.of(1, NOON), Optional.of("x"), Double.NaN),
        new Drawing(List.of(new Circle(1))));
  }

  @ParameterizedTest
  @MethodSource("equalAfterwards")
  void readsBackEqual(Object object) {
    Class<?> type =
        Stream.<Class<?>>of(ZoneId.class, Path.class, InetAddress.class, Charset.class)
            .filter(declared -> declared.isInstance(object))
            .findAny()
            .orElse(object.getClass());
    assertThat(Value.from(object).as(type)).isEqualTo(object).hasToString(object.toString());
  }

  @Test
  void aBeanWithoutEqualsLeavesOutOnlyWhatItMeansTo() {
    Bean bean = new Bean();
    bean.setActive(true);
    bean.cached = 1;
    bean.secret = "s";
    bean.hidden = "h";
    bean.listed = "l";
    bean.pets = Stream.generate(Animal::new).limit(2).collect(Collectors.toSet());
    bean.count = new AtomicLong(3);
    bean.content = new byte[] {1};
    assertThat(Value.from(bean))
        .isEqualTo(
            Value.parse(
                """
                {"active": true, "derived": "yes", "pets": [{"name": "Paul"}, {"name": "Paul"}],
                 "count": 3, "content": {"$bytes": "AQ=="}, "unset": null}"""));
  }

  @Test
  void undeclaredTypesAreStoredIfEachWouldReadBackAsItsOwnClass() {
    Object mixed = Map.of(1, List.of(1L, 0.5f, new Octopus(), DayOfWeek.MONDAY, Set.of(NOON)));
    assertThat(Value.from(new Box<>(mixed)).toJson())
        .isEqualTo(
            "{\"content\":{\"1\":[1,0.5,{\"legs\":8,\"name\":\"Paul\"},\"MONDAY\","
                + "[\"2024-06-01T12:00:00.5+02:00\"]]}}");
  }

  static Stream<Arguments> lossy() {
    JsonNodeFactory jackson2 = JsonNodeFactory.instance;
    return Stream.of(
        arguments(new OnlyPrivate(), "has no getters"),
        arguments(new Object(), "has no getters"),
        arguments(new PartlyPrivate().withLegs(8), "the field legs"),
        arguments(new Box<>(Map.of("a", new PartlyPrivate().withLegs(8))), "the field legs"),
        arguments(new Pen(new Octopus()), "the field animal"),
        arguments(new Herd(Set.of(new Octopus())), "the field animals"),
        arguments(new Task(() -> {}), "could not be read back"),
        arguments(jackson2.objectNode().put("a", 1), "Value.parse"),
        arguments(new Box<>(jackson2.arrayNode().add(1)), "Value.parse"),
        arguments(List.of(jackson2.nullNode()), "Value.parse"),
        arguments(Timestamp.from(Instant.ofEpochSecond(1, 1)), "Timestamp"),
        arguments(GregorianCalendar.from(PARIS), "Calendar"),
        arguments(BitSet.valueOf(new long[] {5}), "BitSet"),
        arguments(Path.of("relative"), "Path"),
        arguments(Key.of("a"), "Key"),
        arguments(List.of(Double.NaN), "not a JSON number"),
        arguments(Map.of(1, "a", "1", "b"), "Duplicate"),
        arguments(Map.of(new Circle(1), "a"), "Circle"));
  }

  @ParameterizedTest
  @MethodSource("lossy")
  void whatWouldNotReadBackIsRefusedInOneLine(Object object, String cause) {
    assertThatThrownBy(() -> Value.from(object))
        .isInstanceOfSatisfying(
            LoamException.class, e -> assertThat(e.kind()).isEqualTo(LoamException.Kind.INVALID))
        .message()
        .contains(cause)
        .doesNotContain("\n", "Feature");
  }
}
