package dev.loam.internal.value.json;

import dev.loam.LoamException;
import dev.loam.Value;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.ClassIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.ValueSerializerModifier;

/** Maps Java objects to values and back. Only this class loads Jackson's databind. */
public final class ObjectMapping {
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
          .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
          .enable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
          // The keys 1 and "1" of one map would become one name.
          .enable(StreamWriteFeature.STRICT_DUPLICATE_DETECTION)
          .addModule(
              new SimpleModule()
                  .setSerializerModifier(new ClassCheck())
                  .addSerializer(Value.class, new AsValueSerializer<>(value -> value))
                  .addSerializer(byte[].class, new AsValueSerializer<byte[]>(Value::of))
                  .addDeserializer(
                      Value.class, new FromValueDeserializer<>(value -> value, Value.NULL))
                  .addDeserializer(byte[].class, new FromValueDeserializer<>(Value::asBytes, null)))
          .build();

  private static final ClassValue<Set<String>> IGNORED_PROPERTIES =
      new ClassValue<>() {
        @Override
        protected Set<String> computeValue(Class<?> raw) {
          SerializationConfig config = MAPPER.serializationConfig();
          ClassIntrospector introspector = config.classIntrospectorInstance();
          JavaType type = MAPPER.constructType(raw);
          AnnotatedClass annotated = introspector.introspectClassAnnotations(type);
          Set<String> names = new HashSet<>();
          names.addAll(
              introspector
                  .introspectForSerialization(type, annotated)
                  .getNonRescuedIgnoredPropertyNames());
          names.addAll(
              introspector
                  .introspectForDeserialization(type, annotated)
                  .getNonRescuedIgnoredPropertyNames());
          return names;
        }
      };

  private ObjectMapping() {}

  /** Maps an object to a value, and refuses it if mapping the value back would not restore it. */
  public static Value toValue(@Nullable Object object) {
    Value value = write(MAPPER.writer(), object);
    RoundTrip.check(object);
    return value;
  }

  /** Maps an object as its declared type, and refuses it if that type would not restore it. */
  public static Value toValue(Object object, Type declared) {
    JavaType type = MAPPER.constructType(declared);
    Value value = write(MAPPER.writerFor(type), object);
    RoundTrip.check(object, read(value.toJson(), type, object.getClass()));
    return value;
  }

  private static Value write(ObjectWriter writer, @Nullable Object object) {
    try {
      return Value.parse(writer.writeValueAsString(object));
    } catch (JacksonException e) {
      if (e.getCause() instanceof LoamException refusal) {
        throw refusal;
      }
      throw new LoamException(
          LoamException.Kind.INVALID, "the object has no JSON form: " + problem(e), e);
    }
  }

  static @Nullable Object readBack(Object object, Class<?> type) {
    return readBack(object, MAPPER.constructType(type), type);
  }

  static @Nullable Object readBackAsKey(Object key, Class<?> type) {
    JavaType map = MAPPER.getTypeFactory().constructMapType(Map.class, type, Integer.class);
    return readBack(Map.of(key, 0), map, type) instanceof Map<?, ?> copy
        ? copy.keySet().iterator().next()
        : null;
  }

  private static @Nullable Object readBack(Object object, JavaType target, Class<?> blamed) {
    return read(MAPPER.writeValueAsString(object), target, blamed);
  }

  private static @Nullable Object read(String json, JavaType target, Class<?> blamed) {
    try {
      return MAPPER.readValue(json, target);
    } catch (JacksonException e) {
      throw RoundTrip.refusal(blamed, "it could not be read back: " + problem(e));
    }
  }

  static boolean isWrittenAsNull(@Nullable Object object) {
    return "null".equals(jsonIfAny(object));
  }

  /** Two things that have no JSON form, such as two locks, count as alike. */
  static boolean areWrittenAlike(Object one, Object other) {
    return jsonIfAny(one).equals(jsonIfAny(other));
  }

  private static String jsonIfAny(@Nullable Object object) {
    try {
      return MAPPER.writeValueAsString(object);
    } catch (JacksonException e) {
      return "";
    }
  }

  /** Returns the properties that a class leaves out on purpose, as with {@code @JsonIgnore}. */
  static Set<String> ignoredProperties(Class<?> type) {
    return IGNORED_PROPERTIES.get(type);
  }

  /**
   * Returns Jackson's message without its advice on Jackson features, which Loam's users cannot
   * set.
   */
  private static String problem(JacksonException failure) {
    return failure
        .getOriginalMessage()
        .replaceFirst(
            "^No serializer found for class (\\S+) .*",
            "$1 has no getters or public fields; add some, or use a record")
        .replaceAll("\\s+", " ");
  }

  /** Maps a value to the type that {@code T} stands for. */
  @SuppressWarnings("TypeParameterUnusedInFormals") // Its callers hold the type's token.
  public static <T> T fromValue(Value value, Type type) {
    String problem = "the value does not fit " + type.getTypeName() + ": ";
    try {
      T mapped = MAPPER.readValue(value.toJson(), MAPPER.constructType(type));
      if (mapped == null) {
        throw new LoamException(LoamException.Kind.WRONG_TYPE, problem + "it is null");
      }
      return mapped;
    } catch (JacksonException e) {
      throw new LoamException(LoamException.Kind.WRONG_TYPE, problem + e.getOriginalMessage(), e);
    }
  }

  private static final class ClassCheck extends ValueSerializerModifier {
    private static final long serialVersionUID = 1;

    @Override
    public ValueSerializer<?> modifySerializer(
        SerializationConfig config, BeanDescription.Supplier bean, ValueSerializer<?> serializer) {
      RoundTrip.checkClass(bean.getBeanClass());
      return serializer;
    }
  }

  private static final class AsValueSerializer<T> extends ValueSerializer<T> {
    private final Function<T, Value> toValue;

    AsValueSerializer(Function<T, Value> toValue) {
      this.toValue = toValue;
    }

    @Override
    public void serialize(T object, JsonGenerator generator, SerializationContext context) {
      generator.writeRawValue(toValue.apply(object).toJson());
    }
  }

  private static final class FromValueDeserializer<T> extends ValueDeserializer<T> {
    private final Function<Value, T> fromValue;
    private final @Nullable T forNull;

    FromValueDeserializer(Function<Value, T> fromValue, @Nullable T forNull) {
      this.fromValue = fromValue;
      this.forNull = forNull;
    }

    @Override
    public T deserialize(JsonParser parser, DeserializationContext context) {
      return fromValue.apply(JsonReader.read(parser));
    }

    @Override
    public @Nullable Object getNullValue(DeserializationContext context) {
      return forNull;
    }
  }
}
