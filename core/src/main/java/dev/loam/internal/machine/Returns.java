package dev.loam.internal.machine;

import static java.util.Objects.requireNonNull;

import dev.loam.Policy;
import dev.loam.Value;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The encodings of the types of result that several commands share. */
public final class Returns {
  private Returns() {}

  /** A command without a result. */
  public interface Nothing extends Command<Void> {
    @Override
    default @Nullable Value encodeResult(Void result) {
      return null;
    }

    @Override
    default Void decodeResult(@Nullable Value encoded) {
      return null;
    }
  }

  /** A command that returns true or false. */
  public interface OfBoolean extends Command<Boolean> {
    @Override
    default Value encodeResult(Boolean result) {
      return Value.of(result.booleanValue());
    }

    @Override
    default Boolean decodeResult(@Nullable Value encoded) {
      return requireNonNull(encoded).asBoolean();
    }
  }

  /** A command that returns a number, such as a revision. */
  public interface OfLong extends Command<Long> {
    @Override
    default Value encodeResult(Long result) {
      return Value.of(result.longValue());
    }

    @Override
    default Long decodeResult(@Nullable Value encoded) {
      return requireNonNull(encoded).asLong();
    }
  }

  /** A command that may return a number. */
  public interface OfOptionalLong extends Command<Optional<Long>> {
    @Override
    default @Nullable Value encodeResult(Optional<Long> result) {
      return result.isPresent() ? Value.of(result.get().longValue()) : null;
    }

    @Override
    default Optional<Long> decodeResult(@Nullable Value encoded) {
      return encoded == null ? Optional.empty() : Optional.of(encoded.asLong());
    }
  }

  /** A command that returns data, which needs no encoding. */
  public interface OfValue extends Command<Value> {
    @Override
    default Value encodeResult(Value result) {
      return result;
    }

    @Override
    default Value decodeResult(@Nullable Value encoded) {
      return requireNonNull(encoded);
    }
  }

  /** A command that may return data. */
  public interface OfOptionalValue extends Command<Optional<Value>> {
    @Override
    default @Nullable Value encodeResult(Optional<Value> result) {
      return result.orElse(null);
    }

    @Override
    default Optional<Value> decodeResult(@Nullable Value encoded) {
      return Optional.ofNullable(encoded);
    }
  }

  /** A command that returns a list of strings. */
  public interface OfStrings extends Command<List<String>> {
    @Override
    default Value encodeResult(List<String> result) {
      return Value.list(result.stream().map(Value::of).toList());
    }

    @Override
    default List<String> decodeResult(@Nullable Value encoded) {
      return requireNonNull(encoded).asList().stream().map(Value::asString).toList();
    }
  }

  /** A command that returns a policy. */
  public interface OfPolicy extends Command<Policy> {
    @Override
    default Value encodeResult(Policy result) {
      return result.toValue();
    }

    @Override
    default Policy decodeResult(@Nullable Value encoded) {
      return Policy.fromValue(requireNonNull(encoded));
    }
  }
}
