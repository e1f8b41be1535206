package dev.loam.internal.storage.tree;

import dev.loam.Value;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.fields.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** What an index is ordered by, and whether it keeps those fields unique. */
public record IndexDefinition(List<Field> fields, boolean isUnique) {
  public static IndexDefinition of(List<String> fields, boolean isUnique) {
    List<Field> parsed = new ArrayList<>();
    for (String field : fields) {
      parsed.add(Field.parse(field));
    }
    return new IndexDefinition(parsed, isUnique);
  }

  /** Reads what {@link #toValue} has made. */
  static IndexDefinition of(Value stored) {
    Value[] parts = Packed.children(stored);
    List<String> fields = new ArrayList<>();
    for (int i = 1; i < parts.length; i++) {
      fields.add(parts[i].asString());
    }
    return of(fields, parts[0].asBoolean());
  }

  /** Returns a list of whether it is unique, and then the fields. */
  public Value toValue() {
    List<Value> parts = new ArrayList<>(List.of(Value.of(isUnique)));
    for (Field field : fields) {
      parts.add(Value.of(field.toString()));
    }
    return Value.list(parts);
  }

  /** Returns whether this index does all that another one does. */
  public boolean covers(IndexDefinition other) {
    return fields.equals(other.fields) && (isUnique || !other.isUnique);
  }

  /** An item's name and time change with other items, so no entry could hold them. */
  public boolean suitsItems() {
    for (Field field : fields) {
      if (field.kind == Field.Kind.NAME || field.kind == Field.Kind.MODIFIED) {
        return false;
      }
    }
    return true;
  }

  /** Returns the fields, for a message. */
  public String fieldNames() {
    StringJoiner names = new StringJoiner(", ");
    for (Field field : fields) {
      names.add(Value.of(field.toString()).toJson());
    }
    return names.toString();
  }
}
