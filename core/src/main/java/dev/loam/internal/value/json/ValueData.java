package dev.loam.internal.value.json;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.value.Marks;
import dev.loam.internal.value.Packed;
import org.jspecify.annotations.Nullable;

/** A value in memory, seen as {@link Data}. */
record ValueData(Value value) implements Data {
  @Override
  public Value.Type type() {
    return value.type();
  }

  @Override
  public byte[] bytes() {
    return Packed.content(value);
  }

  @Override
  public @Nullable Key reach() {
    return Marks.reach(value.type(), Packed.bytes(value));
  }

  @Override
  public Children children() {
    return new Children() {
      private int index = -1;

      @Override
      public boolean next() {
        return ++index < Packed.children(value).length;
      }

      @Override
      public byte[] name() {
        return Packed.name(value, index);
      }

      @Override
      public Data data() {
        return new ValueData(Packed.children(value)[index]);
      }
    };
  }
}
