package dev.loam.server.compat.scalaris;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.scalaris.RequestLists;
import dev.loam.internal.commands.scalaris.ScalarisRequest;
import dev.loam.internal.commands.scalaris.ScalarisRequest.Kind;
import dev.loam.internal.commands.scalaris.ScalarisResults;
import dev.loam.internal.commands.scalaris.Tlog;
import dev.loam.internal.commands.topics.TopicCommands;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The methods of one path, each known by its name and the number of its parameters. */
final class Methods {
  private static final Key ROOT = Key.of("scalaris");
  private static final Value UNKNOWN = Value.object(Map.of("failure", Value.of("unknownreq")));

  private record Signature(String name, int parameters) {}

  private final Map<Signature, Function<List<Value>, RpcCall<?>>> methods = new HashMap<>();

  private Methods() {
    add("nop", 1, given -> RpcCall.known(Value.of("ok")));
  }

  /**
   * Returns the methods of each path. The paths for Scalaris's ring and its monitoring offer only
   * nop.
   */
  static Map<String, Methods> byPath() {
    Map<String, Methods> paths = new HashMap<>();
    paths.put("/api/tx.yaws", new Methods().transactions());
    paths.put("/api/rdht.yaws", new Methods().deletion());
    paths.put("/api/rt.yaws", new Methods().replication());
    paths.put("/api/pubsub.yaws", new Methods().topics());
    paths.put("/jsonrpc.yaws", new Methods().transactions().deletion().replication().topics());
    for (String name : List.of("monitor", "dht_raw", "vm", "autoscale", "rbr")) {
      paths.put("/api/" + name + ".yaws", new Methods());
    }
    return paths;
  }

  /** Returns the call for a method, and refuses parameters that do not fit it. */
  RpcCall<?> call(String name, List<Value> parameters) {
    Function<List<Value>, RpcCall<?>> method = methods.get(new Signature(name, parameters.size()));
    return method == null ? RpcCall.known(UNKNOWN) : method.apply(parameters);
  }

  private Methods add(String name, int parameters, Function<List<Value>, RpcCall<?>> method) {
    methods.put(new Signature(name, parameters), method);
    return this;
  }

  private Methods transactions() {
    add("read", 1, given -> single(Kind.READ, given));
    add("write", 2, given -> single(Kind.WRITE, given));
    add("add_on_nr", 2, given -> single(Kind.ADD_ON_NR, given));
    add("add_del_on_list", 3, given -> single(Kind.ADD_DEL_ON_LIST, given));
    add("test_and_set", 3, given -> single(Kind.TEST_AND_SET, given));
    add("req_list", 1, given -> transact(Tlog.EMPTY, given.get(0)));
    add("req_list", 2, given -> transact(Tlog.parse(text(given.get(0), "a tlog")), given.get(1)));
    return add(
        "req_list_commit_each",
        1,
        given -> RpcCall.of(new RequestLists.Each(ROOT, requests(given.get(0)))));
  }

  private Methods deletion() {
    return add("delete", 1, Methods::delete).add("delete", 2, Methods::delete);
  }

  private Methods replication() {
    return add(
        "get_replication_factor", 0, given -> RpcCall.known(ScalarisResults.okWith(Value.of(1))));
  }

  private Methods topics() {
    add("notify", 2, given -> RpcCall.known(Value.of("ok")));
    add("get_subscribers", 1, given -> RpcCall.of(new TopicCommands.Subscribers(topic(given))));
    add(
        "publish",
        2,
        given ->
            RpcCall.of(
                new TopicCommands.Publish(topic(given), given.get(1)), any -> ScalarisResults.OK));
    add(
        "subscribe",
        2,
        given ->
            RpcCall.of(
                new TopicCommands.Subscribe(
                    topic(given), subscriber(given), given.get(0).asString()),
                isNew -> ScalarisResults.OK));
    return add(
        "unsubscribe",
        2,
        given ->
            RpcCall.of(
                new TopicCommands.Unsubscribe(topic(given), subscriber(given)),
                existed -> existed ? ScalarisResults.OK : ScalarisResults.NOT_FOUND));
  }

  private static RpcCall<?> single(Kind kind, List<Value> parameters) {
    return RpcCall.of(new RequestLists.Single(ROOT, request(kind, parameters)));
  }

  private static RpcCall<?> transact(Tlog tlog, Value list) {
    return RpcCall.of(new RequestLists.Transact(ROOT, tlog, requests(list)));
  }

  private static RpcCall<?> delete(List<Value> parameters) {
    return RpcCall.of(
        new RequestLists.Delete(ROOT.child(text(parameters.get(0), "a key"))),
        existed -> {
          Value copies = Value.of(existed ? 1 : 0);
          Value result = Value.of(existed ? "ok" : "undef");
          return Value.object(Map.of("ok", copies, "results", Value.list(result)));
        });
  }

  /** Returns an operation from its key and operands, given in the order that a single call uses. */
  private static ScalarisRequest request(Kind kind, List<Value> given) {
    boolean isWrapped = kind == Kind.WRITE || kind == Kind.TEST_AND_SET;
    Value[] operands = {Value.NULL, Value.NULL};
    for (int i = 1; i < given.size(); i++) {
      operands[i - 1] = isWrapped ? ScalarisResults.unwrap(given.get(i)) : given.get(i);
    }
    return new ScalarisRequest(kind, text(given.get(0), "a key"), operands[0], operands[1]);
  }

  private static List<ScalarisRequest> requests(Value list) {
    if (list.type() != Value.Type.LIST) {
      throw LoamException.invalid("the requests must be a list");
    }
    return list.asList().stream().map(Methods::element).toList();
  }

  private static ScalarisRequest element(Value element) {
    List<Value> member = onlyMember(element);
    Value detail = member.get(1);
    return switch (member.get(0).asString()) {
      case "read" -> request(Kind.READ, List.of(detail));
      case "write" -> request(Kind.WRITE, onlyMember(detail));
      case "add_on_nr" -> request(Kind.ADD_ON_NR, onlyMember(detail));
      case "add_del_on_list" -> request(Kind.ADD_DEL_ON_LIST, fields(detail, "add", "del"));
      case "test_and_set" -> request(Kind.TEST_AND_SET, fields(detail, "old", "new"));
      case "commit" -> ScalarisRequest.COMMIT;
      default -> throw LoamException.invalid("a request list has no operation " + member.get(0));
    };
  }

  /** Returns the name and the value of an object's one member. */
  private static List<Value> onlyMember(Value object) {
    Map<String, Value> members = object.type() == Value.Type.OBJECT ? object.asMap() : Map.of();
    if (members.size() != 1) {
      throw LoamException.invalid("each request of a list must be an object with one member");
    }
    Map.Entry<String, Value> member = members.entrySet().iterator().next();
    return List.of(Value.of(member.getKey()), member.getValue());
  }

  private static List<Value> fields(Value detail, String first, String second) {
    return List.of(detail.fetch("key"), detail.fetch(first), detail.fetch(second));
  }

  private static Key topic(List<Value> parameters) {
    return ROOT.child(text(parameters.get(0), "a topic"));
  }

  private static String subscriber(List<Value> parameters) {
    return text(parameters.get(1), "a subscriber");
  }

  private static String text(Value value, String what) {
    if (value.type() != Value.Type.STRING) {
      throw LoamException.invalid(what + " must be a string, not " + value.type().phrase());
    }
    return value.asString();
  }
}
