package dev.loam.internal.commands.query;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/** Reads an operator's values from standard input, and stops reading at the limit. */
final class StandardInput {
  private StandardInput() {}

  static Value[] values(QueryLine line, InputStream input) throws IOException {
    if (line.operator() == Operator.PUT) {
      byte[] content = input.readNBytes(Limits.SCALAR_BYTES + 1);
      if (content.length > Limits.SCALAR_BYTES) {
        throw Limits.exceeded("standard input", "16 MiB for one scalar");
      }
      return new Value[] {Utf8.textOrBytes(content)};
    }
    byte[] content = input.readNBytes(Limits.COMMIT_BYTES + 1);
    Limits.checkCommit(content.length);
    boolean isOneValue =
        line.operator() == Operator.SET
            || (line.operator() == Operator.APPEND_JSON && !line.has(Option.STDIN));
    return isOneValue
        ? new Value[] {text(content)}
        : items(new Lines(new ByteArrayInputStream(content), line));
  }

  private static Value[] items(Lines lines) throws IOException {
    List<Value> items = new ArrayList<>();
    for (byte[] item = lines.next(); item != null; item = lines.next()) {
      if (!Utf8.isValid(item)) {
        throw notText("item " + (items.size() + 1) + " of standard input");
      }
      Limits.checkValues(items.size() + 1L);
      items.add(Packed.string(item));
    }
    return items.toArray(new Value[0]);
  }

  private static Value text(byte[] content) {
    if (!Utf8.isValid(content)) {
      throw notText("standard input");
    }
    return Packed.string(content);
  }

  private static LoamException notText(String what) {
    return LoamException.invalid(what + " is not UTF-8; --put stores any bytes");
  }
}
