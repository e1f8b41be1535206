package dev.loam.internal.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Find;
import dev.loam.Value;
import dev.loam.Where;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Finding as the manual states it, on plain values and with no thought for speed. */
final class ModelFind {
  private static final Pattern NUMBER =
      Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?");
  private static final Comparator<String> BY_CODE_POINT =
      (left, right) -> Arrays.compareUnsigned(left.getBytes(UTF_8), right.getBytes(UTF_8));

  private final Map<String, Value> members = new LinkedHashMap<>();
  private final Comparator<String> byName;

  ModelFind(Value collection) {
    boolean isList = collection.type() == Value.Type.LIST;
    if (isList) {
      collection.asList().forEach(item -> members.put(Integer.toString(members.size()), item));
    } else {
      members.putAll(collection.asMap());
    }
    byName = isList ? Comparator.comparing(Integer::valueOf) : BY_CODE_POINT;
  }

  List<String> allNames() {
    return List.copyOf(members.keySet());
  }

  Value value(String name) {
    return members.get(name);
  }

  List<String> names(Find find) {
    Comparator<String> order = order(find);
    return members.keySet().stream()
        .filter(name -> name.startsWith(find.prefix()))
        .filter(name -> find.tests().stream().allMatch(test -> passes(name, test)))
        .filter(name -> find.after().map(after -> order.compare(name, after) > 0).orElse(true))
        .filter(name -> find.before().map(before -> order.compare(name, before) < 0).orElse(true))
        .sorted(order)
        .limit(find.limit())
        .toList();
  }

  /** Returns whether two members have an equal scalar or item in each of the fields. */
  boolean hasDuplicates(List<String> fields) {
    List<String> names = allNames();
    for (String one : names) {
      for (String other : names.subList(0, names.indexOf(one))) {
        if (fields.stream().allMatch(f -> texts(one, f).removeAll(texts(other, f)))) {
          return true;
        }
      }
    }
    return false;
  }

  private Comparator<String> order(Find find) {
    if (find.sortField().isEmpty()) {
      return find.isReversed() ? byName.reversed() : byName;
    }
    String field = find.sortField().get();
    Comparator<String> ascending =
        Comparator.comparing(
                (String name) -> scalar(name, field), Comparator.nullsLast(ModelFind::compare))
            .thenComparing(byName);
    return Comparator.comparing((String name) -> scalar(name, field) == null)
        .thenComparing(find.isReversed() ? ascending.reversed() : ascending);
  }

  private static int compare(String left, String right) {
    if (isNumber(left) != isNumber(right)) {
      return isNumber(left) ? -1 : 1;
    }
    return isNumber(left)
        ? new BigDecimal(left).compareTo(new BigDecimal(right))
        : BY_CODE_POINT.compare(left, right);
  }

  private static boolean isNumber(String text) {
    return NUMBER.matcher(text).matches();
  }

  private boolean passes(String name, Where test) {
    String operand = test.operand();
    String scalar = scalar(name, test.field());
    boolean isComparable = scalar != null && isNumber(scalar) == isNumber(operand);
    return switch (test.relation()) {
      case EQUAL -> texts(name, test.field()).contains(operand);
      case NOT_EQUAL -> !texts(name, test.field()).contains(operand);
      case LESS -> isComparable && compare(scalar, operand) < 0;
      case AT_MOST -> isComparable && compare(scalar, operand) <= 0;
      case GREATER -> isComparable && compare(scalar, operand) > 0;
      case AT_LEAST -> isComparable && compare(scalar, operand) >= 0;
      case MATCHES -> {
        String regex = "(?s)\\Q" + operand.replace("*", "\\E.*\\Q").replace("?", "\\E.\\Q") + "\\E";
        yield texts(name, test.field()).stream().anyMatch(text -> text.matches(regex));
      }
      case PRESENT -> field(name, test.field()) != null;
      case ABSENT -> field(name, test.field()) == null;
    };
  }

  private String scalar(String name, String field) {
    Value value = field(name, field);
    return value != null && value.type().isScalar() ? printed(value) : null;
  }

  private Set<String> texts(String name, String field) {
    Value value = field(name, field);
    List<Value> candidates = new ArrayList<>();
    if (value != null) {
      candidates.addAll(value.type() == Value.Type.LIST ? value.asList() : List.of(value));
    }
    Set<String> texts = new HashSet<>();
    candidates.stream().filter(item -> item.type().isScalar()).forEach(s -> texts.add(printed(s)));
    return texts;
  }

  static String printed(Value scalar) {
    return scalar.type() == Value.Type.STRING ? scalar.asString() : scalar.toJson();
  }

  private Value field(String name, String field) {
    Value value = field.equals(":name") ? Value.of(name) : members.get(name);
    for (String step : field.matches("[a-z].*") ? field.split("\\.", -1) : new String[0]) {
      if (value != null && value.type() == Value.Type.LIST && step.matches("-?\\d+")) {
        List<Value> items = value.asList();
        int position = Integer.parseInt(step) + (step.startsWith("-") ? items.size() : 0);
        value = position >= 0 && position < items.size() ? items.get(position) : null;
      } else {
        value = value != null && value.type() == Value.Type.OBJECT ? value.asMap().get(step) : null;
      }
    }
    return value;
  }
}
