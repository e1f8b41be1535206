package dev.loam;

/** A codec of two functions, which fails in the same way whichever library they call. */
record ConvertingCodec<T>(Codec.Conversion<T, Value> encoder, Codec.Conversion<Value, T> decoder)
    implements Codec<T> {
  @Override
  public Value encode(T object) {
    return convert(
        encoder, object, LoamException.Kind.INVALID, "the codec cannot write the object");
  }

  @Override
  public T decode(Value value) {
    return convert(
        decoder, value, LoamException.Kind.WRONG_TYPE, "the value does not fit the codec");
  }

  private static <A, B> B convert(
      Codec.Conversion<A, B> conversion, A from, LoamException.Kind kind, String problem) {
    B converted;
    try {
      converted = conversion.apply(from);
    } catch (Exception failure) {
      if (failure instanceof LoamException refusal
          && (refusal.kind() == kind || refusal.kind() == LoamException.Kind.LIMIT)) {
        throw refusal;
      } else if (failure instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new LoamException(kind, problem + ": " + failure, failure);
    }
    if (converted == null) {
      throw new LoamException(kind, problem + ": it gave null");
    }
    return converted;
  }
}
