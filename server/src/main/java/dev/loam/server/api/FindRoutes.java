package dev.loam.server.api;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.loam.Find;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.Where;
import dev.loam.internal.commands.find.FindCheck;
import dev.loam.internal.commands.find.Finds;
import dev.loam.internal.commands.find.Matches;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.value.fields.Field;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Fields;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import dev.loam.server.net.LocalRead;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** {@code ?find} on {@code /v1/tree}, and a find as a part of a transaction. */
final class FindRoutes {
  private static final List<String> PARAMETERS =
      List.of("where", "sort", "reverse", "prefix", "after", "before", "cursor", "limit", "fields");

  private FindRoutes() {}

  /** Returns the parameters that describe a find, and some more. */
  static String[] parameters(String... more) {
    return Stream.concat(PARAMETERS.stream(), Stream.of(more)).toArray(String[]::new);
  }

  static Find findOf(Key key, Operands in) {
    Find find =
        Find.in(key).where(in.texts("where").stream().map(Where::parse).toArray(Where[]::new));
    String sort = in.text("sort");
    String prefix = in.text("prefix");
    String after = in.text("after");
    String before = in.text("before");
    String cursor = in.text("cursor");
    String limit = in.number("limit");
    if (limit != null && !limit.matches("[0-9]{1,18}")) {
      throw LoamException.invalid("the limit must be a whole number, not " + Value.of(limit));
    }
    find = sort == null ? find : find.sort(sort);
    find = in.isSet("reverse") ? find.reverse() : find;
    find = prefix == null ? find : find.prefix(prefix);
    find = after == null ? find : find.after(after);
    find = before == null ? find : find.before(before);
    find = cursor == null ? find : find.cursor(cursor);
    find = limit == null ? find : find.limit(Long.parseLong(limit));
    return find.select(
        in.texts("fields").stream()
            .flatMap(fields -> Field.split(fields, ',').stream())
            .toArray(String[]::new));
  }

  static Answer get(Request request) {
    request.allowParameters(parameters("find", "count", "explain"));
    Find find = findOf(request.key(), new Operands.InUrl(request));
    if (request.isSet("count") && request.isSet("explain")) {
      throw LoamException.invalid("give either count or explain, not both");
    } else if (request.isSet("count")) {
      return Answer.run(
          new Finds.Count(find), count -> member("count", Value.of(count.longValue())));
    } else if (request.isSet("explain")) {
      return Answer.run(new Finds.Explain(find), line -> member("explain", line));
    }
    return Answer.print(request, new StreamedPage(find), Response.JSON);
  }

  static Answer deleted(Request request, Key key, Command<Long> deletion) {
    return Results.of(
        Preconditions.of(request).checks(key),
        List.of(deletion),
        results -> member("deleted", Value.of(results.get(deletion).longValue())));
  }

  private static Response member(String name, Value value) {
    return Response.json(200, Value.object(Map.of(name, value)));
  }

  /** Returns a transaction's condition that a find still has a tag, or else a count. */
  static Command<?> condition(Key key, Value described, Fields condition) {
    Find find = Fields.read("its find", described, in -> findOf(key, new Operands.InTxn(in)));
    Value count = condition.optional("count");
    String tag = count == null ? condition.requiredText("tag") : Long.toString(count.asLong());
    return new FindCheck(find, count != null, 0, tag, Reads.Purpose.CONDITION);
  }

  /** Prints what {@link Finds.Page} gives, in bounded memory. */
  private record StreamedPage(Find find) implements LocalRead {
    @Override
    public void print(Context context, OutputStream out) throws IOException {
      Matches matches = Matches.of(context, find);
      out.write("{\"members\":".getBytes(US_ASCII));
      Finds.writeJson(matches, out);
      String next = matches.nextPage();
      Value cursor = next == null ? Value.NULL : Value.of(next);
      out.write((",\"next\":" + cursor.toJson() + "}").getBytes(US_ASCII));
    }
  }
}
