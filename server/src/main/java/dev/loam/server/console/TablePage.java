package dev.loam.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Find;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.Where;
import dev.loam.internal.commands.find.Matches;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.fields.Cells;
import dev.loam.internal.value.fields.Field;
import dev.loam.internal.value.json.Data;
import dev.loam.server.http.Fields;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A page of a find, as the rows of a table. */
final class TablePage {
  static final int GUESSED_COLUMNS = 12;
  private static final int MOST_COLUMNS = 50;

  /** Fewer members than this are read in a few milliseconds, with or without an index. */
  static final int INDEX_WORTHY_MEMBERS = 1_000;

  private TablePage() {}

  /** Returns the find that a request describes. An empty sort, cursor or list of fields is none. */
  static Find findOf(Fields body) {
    Find find = Find.in(body.key("key")).limit(TreeBrowser.PAGE_MEMBERS);
    for (String test : Fields.strings("the filter", body.required("where"))) {
      find = find.where(Where.parse(test));
    }
    String sort = body.requiredText("sort");
    String cursor = body.requiredText("cursor");
    List<String> fields = Fields.strings("the columns", body.required("fields"));
    if (fields.size() > MOST_COLUMNS) {
      throw LoamException.invalid("a table has at most " + MOST_COLUMNS + " columns");
    }
    find = sort.isEmpty() ? find : find.sort(sort);
    find = body.required("reverse").asBoolean() ? find.reverse() : find;
    find = cursor.isEmpty() ? find : find.cursor(cursor);
    return find.select(fields.toArray(String[]::new));
  }

  /** Returns the columns, the rows, the next page's cursor, and any index that would help. */
  static Value read(Context context, Find asked) {
    LiveNode node = TreeBrowser.existing(context, asked.key());
    Find find = asked.fields().isEmpty() ? asked.select(guessColumns(node)) : asked;
    Matches matches = Matches.of(context, find);
    List<Value> rows = new ArrayList<>();
    while (matches.next()) {
      List<Value> cells = new ArrayList<>();
      for (int i = 0; i < find.fields().size(); i++) {
        Data field = matches.field(i);
        // An object's members have guessed columns of their own, and need not be shown twice.
        boolean isSpread =
            asked.fields().isEmpty()
                && find.fields().get(i).equals(Cells.OWN_VALUE)
                && field != null
                && field.type() == Value.Type.OBJECT;
        cells.add(cell(isSpread ? null : field));
      }
      rows.add(
          Value.object(Map.of("name", Packed.string(matches.name()), "cells", Value.list(cells))));
    }
    String next = matches.nextPage();
    boolean wantsIndex =
        node.type() == Value.Type.OBJECT
            && node.size() >= INDEX_WORTHY_MEMBERS
            && Matches.explain(context, find).startsWith("scan");
    return Value.object(
        Map.of(
            "columns", texts(find.fields()),
            "rows", Value.list(rows),
            "next", next == null ? Value.NULL : Value.of(next),
            "index", texts(wantsIndex ? indexFor(find) : List.of())));
  }

  /** Returns the names that the first members have, and "." for those that are no objects. */
  private static String[] guessColumns(LiveNode node) {
    Set<String> columns = new TreeSet<>();
    Data.Children members = node.children();
    for (int seen = 0; seen < TreeBrowser.PAGE_MEMBERS && members.next(); seen++) {
      Data member = members.data();
      if (member.type() != Value.Type.OBJECT) {
        columns.add(Cells.OWN_VALUE);
        continue;
      }
      for (Data.Children field = member.children();
          columns.size() < GUESSED_COLUMNS && field.next(); ) {
        // No field spells the empty name, or one that is very long.
        if (field.name().length > 0 && field.name().length <= 256) {
          columns.add(Field.escaped(new String(field.name(), UTF_8)));
        }
      }
    }
    return columns.toArray(String[]::new);
  }

  private static Value cell(@Nullable Data data) {
    return data == null
        ? Value.NULL
        : Value.object(Map.of("type", Value.of(data.type().label()), "json", Excerpt.line(data)));
  }

  /** Returns the fields of the best index: those tested for equality, then a range or the order. */
  private static List<String> indexFor(Find find) {
    Set<String> fields = new LinkedHashSet<>();
    String last = find.sortField().orElse(null);
    for (Where test : find.tests()) {
      switch (test.relation()) {
        case EQUAL -> fields.add(test.field());
        case LESS, AT_MOST, GREATER, AT_LEAST -> last = test.field();
        default -> {}
      }
    }
    if (last != null) {
      fields.add(last);
    }
    fields.remove(":expires");
    return List.copyOf(fields);
  }

  private static Value texts(List<String> texts) {
    return Value.list(texts.stream().map(Value::of).toList());
  }
}
