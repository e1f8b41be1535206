package dev.loam;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CodecTest {
  record Octopus(String name, int legCount) {}

  record Page<T>(List<T> items, int total) {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
  @JsonSubTypes({@JsonSubTypes.Type(Circle.class), @JsonSubTypes.Type(Square.class)})
  interface Shape {}

  record Circle(int size) implements Shape {}

  record Square(int size) implements Shape {}

  static class Animal {
    public String name = "";
  }

  static final class Hen extends Animal {
    public int eggs = 3;
  }

  private static final Octopus PAUL = new Octopus("Paul", 8);

  @Test
  void aGenericTypeKeepsItsArguments() {
    Map<String, Page<Octopus>> pages = Map.of("first", new Page<>(List.of(PAUL), 1));

    assertThat(Value.from(pages).as(new GenericType<Map<String, Page<Octopus>>>() {}))
        .isEqualTo(pages);
    assertRefused(
        LoamException.Kind.WRONG_TYPE,
        "List<dev.loam.CodecTest$Octopus>",
        () -> Value.parse("[1]").as(new GenericType<List<Octopus>>() {}));
  }

  @Test
  void theItemsOfAListAreWrittenAsDeclared() {
    Codec<List<Shape>> shapes = Codec.of(new GenericType<List<Shape>>() {});
    List<Shape> drawing = List.of(new Circle(1), new Square(1));

    assertThat(shapes.encode(drawing).as(shapes)).isEqualTo(drawing);
  }

  @Test
  void whatWouldComeBackChangedIsRefused() {
    Codec<List<Animal>> animals = Codec.of(new GenericType<List<Animal>>() {});

    assertRefused(
        LoamException.Kind.INVALID, "read back", () -> animals.encode(List.of(new Hen())));
    assertRefused(
        LoamException.Kind.INVALID, "read back", () -> Codec.of(Animal.class).encode(new Hen()));
    assertRefused(
        LoamException.Kind.INVALID, "NaN", () -> Codec.of(Double.class).encode(Double.NaN));
  }

  @Test
  void aTypeVariableIsRefused() {
    assertRefused(LoamException.Kind.INVALID, "variable T", CodecTest::listOfUnknown);
  }

  private static <T> void listOfUnknown() {
    Codec.of(new GenericType<List<? extends T[]>>() {});
  }

  @Test
  void anotherLibraryPlugsIn() {
    ObjectMapper mapper =
        new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
    Codec<Octopus> codec =
        Codec.json(mapper::writeValueAsString, json -> mapper.readValue(json, Octopus.class));

    assertThat(codec.encode(PAUL)).isEqualTo(Value.parse("{\"name\":\"Paul\",\"leg_count\":8}"));
    assertThat(codec.decode(codec.encode(PAUL))).isEqualTo(PAUL);
    assertRefused(LoamException.Kind.WRONG_TYPE, "Octopus", () -> codec.decode(Value.list()));
    assertRefused(LoamException.Kind.WRONG_TYPE, "null", () -> codec.decode(Value.NULL));
  }

  @Test
  void codecsNest() {
    Codec<LocalDate> day =
        Codec.of(date -> Value.of(date.toEpochDay()), days -> LocalDate.ofEpochDay(days.asLong()));
    Codec<Map<String, List<LocalDate>>> diary = day.list().map();
    Map<String, List<LocalDate>> days = Map.of("a", List.of(LocalDate.of(1970, 1, 3)));

    assertThat(diary.encode(days)).isEqualTo(Value.parse("{\"a\": [2]}"));
    assertThat(diary.encode(days).as(diary)).isEqualTo(days);
    assertRefused(
        LoamException.Kind.WRONG_TYPE, "list", () -> diary.decode(Value.parse("{\"a\":2}")));
  }

  private static void assertRefused(LoamException.Kind kind, String words, Runnable call) {
    assertThatExceptionOfType(LoamException.class)
        .isThrownBy(call::run)
        .withMessageContaining(words)
        .returns(kind, LoamException::kind);
  }
}
