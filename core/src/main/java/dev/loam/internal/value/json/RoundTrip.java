package dev.loam.internal.value.json;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.loam.LoamException;
import dev.loam.Value;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Refuses an object that would not read back from its JSON form. Jackson writes whatever getters it
 * finds, so without this check a private field or the nanoseconds of a timestamp would be lost
 * silently.
 *
 * <p>JSON does not say which class a value had. So the elements of a bare collection, and whatever
 * is declared as {@code Object}, are each read back as their own class.
 */
final class RoundTrip {
  /** Jackson 3 takes the nodes of other libraries' JSON trees for beans. */
  private static final List<String> FOREIGN_TREES =
      List.of("com.fasterxml.jackson.databind.node.", "com.google.gson.", "org.json.");

  private final Set<Object> compared = Collections.newSetFromMap(new IdentityHashMap<>());

  private RoundTrip() {}

  static void check(@Nullable Object object) {
    new RoundTrip().checkAsOwnClass(object);
  }

  /** Refuses an object that differs from the copy that its declared type has given. */
  static void check(Object object, @Nullable Object copy) {
    RoundTrip trip = new RoundTrip();
    if (object instanceof Number) {
      trip.checkAsOwnClass(object);
    }
    trip.compare(object, copy, "an object of the class " + object.getClass().getName());
  }

  /** Refuses another library's JSON tree, whose getters describe the node and not its content. */
  static void checkClass(Class<?> type) {
    if (FOREIGN_TREES.stream().anyMatch(type.getName()::startsWith)) {
      throw refusal(type, "it is another library's JSON; use Value.parse(json.toString())");
    }
  }

  private void checkAsOwnClass(@Nullable Object object) {
    if (object instanceof Double || object instanceof Float) {
      Value.of(((Number) object).doubleValue()); // This refuses NaN, which is written as a string.
    } else if (object instanceof Map<?, ?> map) {
      map.forEach(this::checkMember);
    } else if (object instanceof Collection<?> items) {
      items.forEach(this::checkAsOwnClass);
    } else if (object instanceof Object[] items) {
      checkAsOwnClass(Arrays.asList(items));
    } else if (object instanceof Optional<?> optional) {
      checkAsOwnClass(optional.orElse(null));
    } else if (object != null
        && !isPlainData(object)
        && !(object instanceof Value || object instanceof byte[])) {
      Object copy = ObjectMapping.readBack(object, typeOf(object));
      compare(object, copy, "an object of the class " + object.getClass().getName());
    }
  }

  private void checkMember(Object key, @Nullable Object value) {
    if (!(key instanceof String) && !key.equals(ObjectMapping.readBackAsKey(key, typeOf(key)))) {
      throw refusal(key.getClass(), "as a map's key it would read back changed; use strings");
    }
    checkAsOwnClass(value);
  }

  /** Returns whether it is something that Jackson makes of JSON when no class is declared. */
  private static boolean isPlainData(@Nullable Object object) {
    return object == null
        || object instanceof String
        || object instanceof Number
        || object instanceof Boolean
        || object instanceof Map
        || object instanceof List;
  }

  /** Returns the class that a program would ask for, such as ZoneId for the JDK's ZoneRegion. */
  private static Class<?> typeOf(Object object) {
    if (object instanceof Path) {
      return Path.class;
    } else if (object instanceof InetAddress) {
      return InetAddress.class;
    } else if (object instanceof Enum<?> constant) {
      return constant.getDeclaringClass();
    }
    Class<?> type = object.getClass();
    while (isOfTheJdk(type)
        && !(Modifier.isPublic(type.getModifiers())
            && type.getModule().isExported(type.getPackageName()))) {
      type = type.getSuperclass();
    }
    return type;
  }

  private void compare(@Nullable Object original, @Nullable Object copy, String place) {
    if (!Objects.deepEquals(original, copy) && !matches(original, copy, place)) {
      throw LoamException.invalid(
          place
              + " would not read back as it is; use a record, or a bean with getters and setters,"
              + " and make transient what need not be stored");
    }
  }

  /**
   * Compares by structure two objects that {@code equals} tells apart, since many classes do not
   * override it.
   */
  private boolean matches(@Nullable Object original, @Nullable Object copy, String place) {
    if (original == null || copy == null) {
      return ObjectMapping.isWrittenAsNull(original == null ? copy : original);
    } else if (original instanceof Optional<?> a && copy instanceof Optional<?> b) {
      compare(a.orElse(null), b.orElse(null), place);
      return true;
    } else if (original instanceof Object[] a && copy instanceof Object[] b) {
      return itemsMatch(Arrays.asList(a), Arrays.asList(b), place);
    } else if (original instanceof Collection<?> a && copy instanceof Collection<?> b) {
      return itemsMatch(a, b, place);
    } else if (original instanceof Map<?, ?> a && copy instanceof Map<?, ?> b) {
      return membersMatch(a, new HashMap<>(b), place);
    } else if (original.getClass() == copy.getClass()) {
      return !compared.add(original) || fieldsMatch(original, copy);
    } else if (isPlainData(copy)) {
      checkAsOwnClass(original);
      return true;
    }
    return false;
  }

  private boolean itemsMatch(Collection<?> originals, Collection<?> copies, String place) {
    if (originals.size() != copies.size()) {
      return false;
    } else if (copies instanceof List) {
      Iterator<?> copy = copies.iterator();
      originals.forEach(original -> compare(original, copy.next(), place));
      return true;
    }
    // A set has no order to pair its elements by.
    checkAsOwnClass(originals);
    return copies.stream().allMatch(RoundTrip::isPlainData)
        || classesOf(originals).equals(classesOf(copies));
  }

  private static Set<Class<?>> classesOf(Collection<?> items) {
    return items.stream()
        .filter(item -> !isPlainData(item) && !(item instanceof Collection))
        .map(Object::getClass)
        .collect(Collectors.toSet());
  }

  private boolean membersMatch(Map<?, ?> originals, Map<?, ?> copies, String place) {
    for (Map.Entry<?, ?> member : originals.entrySet()) {
      if (copies.containsKey(member.getKey())) {
        compare(member.getValue(), copies.get(member.getKey()), place);
      } else if (member.getKey() instanceof String) {
        return false;
      } else {
        checkMember(member.getKey(), member.getValue());
      }
    }
    return originals.size() == copies.size();
  }

  private boolean fieldsMatch(Object original, Object copy) {
    Class<?> own = original.getClass();
    if (own.isArray() || isOfTheJdk(own)) {
      return !own.isArray() && !definesEquals(own) && ObjectMapping.areWrittenAlike(original, copy);
    }
    Set<String> ignored = ObjectMapping.ignoredProperties(own);
    for (Class<?> type = own; !isOfTheJdk(type); type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) != 0
            || field.isSynthetic()
            || field.isAnnotationPresent(JsonIgnore.class)
            || ignored.contains(field.getName())) {
          continue;
        }
        String place = "the field " + field.getName() + " of " + type.getName();
        try {
          field.trySetAccessible();
          compare(field.get(original), field.get(copy), place);
        } catch (IllegalAccessException closedModule) {
          return ObjectMapping.areWrittenAlike(original, copy);
        }
      }
    }
    return true;
  }

  private static boolean isOfTheJdk(Class<?> type) {
    return type.getClassLoader() == null
        || type.getClassLoader().equals(ClassLoader.getPlatformClassLoader());
  }

  private static boolean definesEquals(Class<?> type) {
    try {
      return type.getMethod("equals", Object.class).getDeclaringClass() != Object.class;
    } catch (NoSuchMethodException e) {
      throw new AssertionError("every class has equals", e);
    }
  }

  static LoamException refusal(Class<?> type, String cause) {
    return LoamException.invalid("cannot store a " + type.getName() + ": " + cause);
  }
}
