package dev.loam.server.console;

import static java.util.Objects.requireNonNullElse;

import dev.loam.Event;
import dev.loam.Find;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.When;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.query.ShellWords;
import dev.loam.internal.commands.query.Vocabulary;
import dev.loam.internal.commands.tree.NodeDescription;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.StreamingCommand;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;
import dev.loam.internal.value.json.Data;
import dev.loam.internal.value.json.JsonWriter;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Fields;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import dev.loam.server.http.Route;
import dev.loam.server.net.LocalRead;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The console's files, and its routes beneath {@code /console/api}. */
public final class ConsoleRoutes {
  private static final String API = "/console/api/";
  private static final int MESSAGE_BYTES = 4 << 10;

  private ConsoleRoutes() {}

  public static List<Route> routes(SignIn signIn) {
    Route.Audience anybody = Route.Audience.ANYBODY;
    return List.of(
        new Route("GET", "/", anybody, request -> Assets.file("index.html")),
        new Route(
            "GET",
            "/console/{key}",
            anybody,
            request -> Assets.file(String.join("/", request.segments()))),
        new Route("POST", API + "sign-in", anybody, request -> signIn(request, signIn)),
        new Route("GET", API + "session", ConsoleRoutes::session),
        new Route("GET", API + "revision", request -> read(store -> Value.of(store.revision()))),
        call("page", ConsoleRoutes::page),
        call("node", ConsoleRoutes::node),
        call("search", ConsoleRoutes::search),
        call("table", ConsoleRoutes::table),
        call("token", ConsoleWrites::token),
        call("retry", ConsoleWrites::retry),
        new Route("POST", API + "csv", ConsoleRoutes::csv),
        call("history", ConsoleRoutes::history),
        call("commit", ConsoleRoutes::commit),
        call("revert-preview", ConsoleRoutes::revertPreview),
        call("revert", ConsoleWrites::revert),
        call("save", ConsoleWrites::save),
        call("words", ConsoleRoutes::words),
        new Route("POST", API + "query", ConsoleRoutes::query),
        new Route("GET", API + "changes", ConsoleRoutes::changes),
        new Route("GET", API + "messages", ConsoleRoutes::messages));
  }

  private static Route call(String name, Function<Fields, Answer> handler) {
    return new Route("POST", API + name, request -> Fields.read(request, handler));
  }

  private static Answer signIn(Request request, SignIn signIn) {
    return Response.text(200, signIn.redeem(request.body())).with("Cache-Control", "no-store");
  }

  /** Does not touch the store, so that the console also opens on a cluster without a majority. */
  private static Answer session(Request request) {
    Access access = request.caller().access();
    return Response.json(
        200,
        Value.object(
            Map.of(
                "scope", access.scope().toValue(),
                "readOnly", Value.of(access.readOnly()),
                "now", Value.of(System.currentTimeMillis()))));
  }

  private static Answer page(Fields body) {
    Key key = body.key("key");
    Optional<String> before = body.text("before");
    if (before.isPresent()) {
      return readAt(body, key, context -> TreeBrowser.pageBefore(context, key, before.get()));
    }
    String from = body.requiredText("from");
    return readAt(body, key, context -> TreeBrowser.page(context, key, from));
  }

  private static Answer node(Fields body) {
    Key key = body.key("key");
    return readAt(body, key, context -> TreeBrowser.node(context, key));
  }

  private static Answer search(Fields body) {
    Key key = body.key("key");
    Key after = body.key("after");
    String text = body.requiredText("text");
    return read(context -> Search.run(context, key, text, after));
  }

  private static Answer table(Fields body) {
    Find find = TablePage.findOf(body);
    return read(context -> TablePage.read(context, find));
  }

  private static Answer csv(Request request) {
    Find find = Fields.read(request, TablePage::findOf).limit(Find.ALL);
    return Answer.print(request, new TableDownload(find), "text/csv; charset=utf-8");
  }

  private static Answer history(Fields body) {
    Key key = body.key("key");
    When until = body.text("until").map(When::parse).orElse(null);
    return read(context -> HistoryBrowser.commits(context, key, until));
  }

  private static Answer commit(Fields body) {
    Key key = body.key("key");
    long revision = body.required("revision").asLong();
    return read(context -> HistoryBrowser.ofCommit(context, key, revision));
  }

  private static Answer revertPreview(Fields body) {
    Key key = body.key("key");
    When to = When.parse(body.requiredText("to"));
    return read(context -> HistoryBrowser.ofRevert(context, key, to));
  }

  /** Splits a line as {@code loam --shell} does, and counts the words of a pasted command. */
  private static Answer words(Fields body) {
    List<String> words = ShellWords.split(Utf8.encode(body.requiredText("line")));
    int commandLength = ShellWords.commandLength(words, Vocabulary.QUERIES);
    if (commandLength == 0) {
      // The store is left alone, so that a stale read also works without a cluster's majority.
      return Response.json(200, splitLine(words, 0));
    }
    Key name = Key.of(words.get(0));
    return read(
        context -> {
          boolean isKey = name.startsWith(context.access().scope()) && context.exists(name);
          return splitLine(words, isKey ? 0 : commandLength);
        });
  }

  private static Value splitLine(List<String> words, int commandLength) {
    Value list = Value.list(words.stream().map(Value::of).toList());
    return Value.object(Map.of("words", list, "commandLength", Value.of(commandLength)));
  }

  private static Answer query(Request request) {
    StreamingCommand query = Query.parse(Fields.strings("the query", request.json()));
    if (query.writes()) {
      return Answer.run(
          query, printed -> Response.json(200, output(out -> out.write(Packed.bytes(printed)))));
    }
    return read(
        context -> {
          try {
            return output(out -> query.print(context, out));
          } finally {
            // The console must not renew idle nodes, so the renewals that the query noted are
            // discarded.
            context.takeRenewals();
          }
        });
  }

  private static Value output(Excerpt.Source printing) {
    return Excerpt.of(TreeBrowser.TEXT_BYTES, printing).toValue();
  }

  /** Tells only that something has changed. The page then reads again what it shows. */
  private static Answer changes(Request request) {
    return new Answer.Events(
        Interest.subtree(request.caller().access().scope()), event -> Value.NULL);
  }

  private static Answer messages(Request request) {
    Value names = Value.parse(requireNonNullElse(request.parameter("topic"), "[]"));
    Key topic = Key.of(Fields.strings("the topic", names));
    if (topic.isRoot()) {
      throw LoamException.invalid("name the topic");
    }
    return new Answer.Events(Interest.topic(topic), ConsoleRoutes::published);
  }

  private static Value published(Event event) {
    List<Value> texts =
        event.changes().stream()
            .flatMap(change -> change.value().stream())
            .map(message -> Excerpt.json(Data.of(message), MESSAGE_BYTES))
            .toList();
    return Value.object(
        Map.of(
            "time", NodeDescription.time(event.time().toEpochMilli()), "texts", Value.list(texts)));
  }

  /** Reads the tree as it was at the body's point {@code at}, or else as it is. */
  private static Answer readAt(Fields body, Key key, Function<Context, Value> reading) {
    When when = body.text("at").map(When::parse).orElse(null);
    return read(context -> reading.apply(HistoryBrowser.at(context, key, when)));
  }

  private static Answer read(Function<Context, Value> reading) {
    LocalRead read = (context, out) -> JsonWriter.write(Data.of(reading.apply(context)), 0, out);
    return Answer.run(
        read,
        json ->
            Response.of(200, Response.JSON, Packed.bytes(json)).with("Cache-Control", "no-store"));
  }
}
