package dev.loam;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;

/**
 * A type with its type arguments, which a {@link Class} cannot hold. Write it as an anonymous
 * class: {@code value.as(new GenericType<List<Octopus>>() {})}.
 *
 * @param <T> the type
 */
public abstract class GenericType<T> {
  private final Type type;

  /** Refuses a type that has a variable in it, since that is unknown when the program runs. */
  protected GenericType() {
    if (!(getClass().getGenericSuperclass() instanceof ParameterizedType parent)
        || parent.getRawType() != GenericType.class) {
      throw LoamException.invalid("name the type, as in new GenericType<List<String>>() {}");
    }
    type = parent.getActualTypeArguments()[0];
    checkKnown(type);
  }

  /** Returns the type, as other libraries take it. */
  public final Type type() {
    return type;
  }

  private static void checkKnown(Type... types) {
    for (Type each : types) {
      if (each instanceof TypeVariable<?>) {
        throw LoamException.invalid(
            "the type variable "
                + each
                + " is unknown when the program runs; name a type, or pass a Codec");
      } else if (each instanceof ParameterizedType generic) {
        checkKnown(generic.getActualTypeArguments());
      } else if (each instanceof GenericArrayType array) {
        checkKnown(array.getGenericComponentType());
      } else if (each instanceof WildcardType wildcard) {
        checkKnown(wildcard.getUpperBounds());
      }
    }
  }
}
