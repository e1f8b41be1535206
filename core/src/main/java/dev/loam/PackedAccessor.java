package dev.loam;

import dev.loam.internal.value.Packed;

/** Gives Loam's internal packages the arrays inside keys and values, without copying them. */
final class PackedAccessor extends Packed.Accessor {
  static {
    install(new PackedAccessor());
  }

  @Override
  protected Key key(byte[][] names, boolean isSystem) {
    return new Key(names, isSystem);
  }

  @Override
  protected byte[][] names(Key key) {
    return key.names;
  }

  @Override
  protected byte[][] names(Value object) {
    return object.names();
  }

  @Override
  protected boolean isSystem(Key key) {
    return key.system;
  }

  @Override
  protected Value value(Value.Type type, byte[] bytes, byte[][] names, Value[] children) {
    return new Value(type, bytes, names, children);
  }

  @Override
  protected byte[] bytes(Value scalar) {
    return scalar.stored();
  }

  @Override
  protected Value[] children(Value container) {
    return container.children();
  }

  @Override
  protected Value encoded(Value.Type type, byte[] encoding, int count, int depth, int size) {
    return new Value(type, encoding, count, depth, size);
  }

  @Override
  protected byte[] encoding(Value container) {
    return container.bytes;
  }

  @Override
  protected int encodedCount(Value value) {
    return value.encodedCount;
  }

  @Override
  protected int depth(Value value) {
    return value.depth;
  }

  @Override
  protected int size(Value value) {
    return value.size;
  }

  @Override
  protected boolean hasMarkable(Value value) {
    return value.hasMarkable;
  }
}
