package dev.loam.cli.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.value.fields.Cells;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** An object's scalars as environment variables. Its lists and objects are left out. */
public final class Variables {
  private static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

  private Variables() {}

  /** Returns the variables in the order of their names, and refuses what cannot be one. */
  public static Map<String, String> of(Key key, Members members) {
    if (!members.isMissing() && !members.hasNames()) {
      throw Editor.wrongType("make variables of", key, Value.Type.LIST, "name an object");
    }
    Map<String, String> variables = new LinkedHashMap<>();
    while (members.next()) {
      Value value = members.value();
      if (!value.type().isScalar()) {
        continue;
      }
      String problem = "cannot make a variable of " + key.child(members.name()) + ": ";
      if (!NAME.matcher(members.name()).matches()) {
        throw LoamException.invalid(
            problem + "its name must be letters, digits and _, and not start with a digit");
      } else if (value.type() == Value.Type.BYTES || Cells.text(value).indexOf('\0') >= 0) {
        throw LoamException.invalid(problem + "it must be text without a NUL; read it with --get");
      }
      variables.put(members.name(), Cells.text(value));
    }
    return variables;
  }

  /** Prints lines that any POSIX shell may evaluate, whatever the values hold. */
  public static void write(Map<String, String> variables, OutputStream out) throws IOException {
    for (Map.Entry<String, String> variable : variables.entrySet()) {
      String quoted = "'" + variable.getValue().replace("'", "'\\''") + "'";
      out.write(("export " + variable.getKey() + "=" + quoted + "\n").getBytes(UTF_8));
    }
  }
}
