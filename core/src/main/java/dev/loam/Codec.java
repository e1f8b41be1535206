package dev.loam;

import dev.loam.internal.value.json.JacksonAnnotations;
import dev.loam.internal.value.json.ObjectMapping;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Turns the objects of one type into values and back. It serves where {@link Value#from} and {@link
 * Value#as(Class)} do not: for a mapper of your own, another JSON library, or a record whose shape
 * has changed.
 *
 * @param <T> the type
 */
public interface Codec<T> {
  /**
   * One direction of a codec.
   *
   * @param <A> what it takes
   * @param <B> what it gives
   */
  @FunctionalInterface
  interface Conversion<A, B> {
    /** Converts, or throws whatever says why it cannot. */
    B apply(A from) throws Exception;
  }

  /** Returns an object's value, or throws a {@link LoamException} of the kind {@code INVALID}. */
  Value encode(T object);

  /** Returns a value's object, or throws a {@link LoamException} of the kind {@code WRONG_TYPE}. */
  T decode(Value value);

  /** Returns Loam's own mapping of a class. It refuses an object that would come back changed. */
  static <T> Codec<T> of(Class<T> type) {
    JacksonAnnotations.requireRecent();
    return of(object -> ObjectMapping.toValue(object, type), value -> value.as(type));
  }

  /** Returns Loam's own mapping of a generic type, which also writes its parts as declared. */
  static <T> Codec<T> of(GenericType<T> type) {
    JacksonAnnotations.requireRecent();
    return of(object -> ObjectMapping.toValue(object, type.type()), value -> value.as(type));
  }

  /** Returns the codec of two functions. What they throw becomes the cause of the refusal. */
  static <T> Codec<T> of(Conversion<T, Value> encoder, Conversion<Value, T> decoder) {
    return new ConvertingCodec<>(encoder, decoder);
  }

  /** Returns the codec of a library that writes and reads JSON text, such as Jackson or Gson. */
  static <T> Codec<T> json(Conversion<T, String> writer, Conversion<String, T> reader) {
    return of(object -> Value.parse(writer.apply(object)), value -> reader.apply(value.toJson()));
  }

  /** Returns the codec of lists of this type. */
  default Codec<List<T>> list() {
    return of(
        items -> Value.list(items.stream().map(this::encode).toList()),
        value -> value.asList().stream().map(this::decode).toList());
  }

  /** Returns the codec of objects whose members have this type. They are read in order. */
  default Codec<Map<String, T>> map() {
    return of(
        objects -> {
          Map<String, Value> members = new HashMap<>();
          objects.forEach((name, object) -> members.put(name, encode(object)));
          return Value.object(members);
        },
        value -> {
          Map<String, T> objects = new LinkedHashMap<>();
          value.asMap().forEach((name, member) -> objects.put(name, decode(member)));
          return Collections.unmodifiableMap(objects);
        });
  }
}
