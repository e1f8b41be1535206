package dev.loam.internal.commands.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.json.Data;
import dev.loam.internal.value.json.JsonWriter;
import java.io.IOException;

/** Draws a subtree for people, one node or item a line. */
record TreeDrawing(Printer printer) {
  void draw(Key key, Data data, long depth) throws IOException {
    text(key.isRoot() ? "." : key.toString());
    describe(data, "", depth);
  }

  /** Finishes the line of a node whose label has been drawn, and draws what lies beneath it. */
  private void describe(Data data, String margin, long depth) throws IOException {
    boolean isObject = data.type() == Value.Type.OBJECT;
    if (data.type().isScalar() || !data.children().next()) {
      text(": ");
      oneLine(data);
      printer.endItem();
      return;
    } else if (depth <= 0) {
      long size =
          data instanceof LiveNode node ? node.size() : Packed.children(data.value()).length;
      String noun = (isObject ? " member" : " item") + (size == 1 ? "" : "s");
      text(isObject ? ": {" + size + noun + "}" : ": [" + size + noun + "]");
      printer.endItem();
      return;
    }
    printer.endItem();
    Data.Children children = data.children();
    boolean more = children.next();
    for (long index = 0; more; index++) {
      Data child = children.data();
      byte[] label = isObject ? children.name() : ("[" + index + "]").getBytes(UTF_8);
      more = children.next();
      text(margin + (more ? "├── " : "└── "));
      oneLine(Data.of(Packed.string(label)));
      describe(child, margin + (more ? "│   " : "    "), depth - 1);
    }
  }

  /** Text that could be missed, or could break the drawing, is quoted as in JSON. */
  private void oneLine(Data data) throws IOException {
    if (data.type() == Value.Type.STRING && isPlain(data.bytes())) {
      printer.write(data.bytes());
    } else {
      JsonWriter.write(data, 0, printer);
    }
  }

  private static boolean isPlain(byte[] utf8) {
    for (byte b : utf8) {
      if (b >= 0 && b < ' ') {
        return false;
      }
    }
    return utf8.length > 0 && utf8[0] != ' ' && utf8[utf8.length - 1] != ' ';
  }

  private void text(String text) throws IOException {
    printer.write(text.getBytes(UTF_8));
  }
}
