package dev.loam.bench;

import static dev.loam.bench.SurveyData.anyName;
import static dev.loam.bench.SurveyData.newName;

import dev.loam.Value;
import java.io.IOException;

/** The {@link Survey} of the server's listeners, each on one connection. */
final class SurveyProtocols {
  private static final String LARGE_JSON = Value.of(SurveyData.LARGE).toJson();
  private static final int MEMBERS = 1000;

  private SurveyProtocols() {}

  /** Times the routes made for an operation, and {@code /v1/query} where there is none. */
  static void timeHttp(int port, int keys, SurveyTimer timer) throws Exception {
    String wide = "/v1/tree/" + SurveyData.WIDE + "/";
    String imported = SurveyData.IMPORTED.toJson();
    try (ProtocolClient http = new ProtocolClient(port)) {
      timer.time(SurveyRow.GET, random -> http.http("GET", wide + anyName(random, keys), ""));
      timer.time(SurveyRow.SET, random -> http.http("PUT", wide + anyName(random, keys), "\"x\""));
      timer.time(SurveyRow.APPEND, random -> http.http("POST", "/v1/tree/list", "\"x\""));
      timer.time(SurveyRow.KEYS, random -> http.http("GET", "/v1/tree/some?keys", ""));
      timer.time(SurveyRow.PRINT, random -> http.http("GET", "/v1/tree/some", ""));
      timer.time(SurveyRow.GET_LARGE, random -> http.http("GET", "/v1/tree/large", ""));
      timer.time(SurveyRow.SET_LARGE, random -> http.http("PUT", "/v1/tree/large", LARGE_JSON));
      SurveyData.timeQueries(
          words -> http.http("POST", "/v1/query", Value.from(words).toJson()), keys, timer);
      String transaction =
          """
          {"operations": [{"op": "get", "key": ["counter"]}, {"op": "increment", "key": ["counter"]}]}
          """;
      timer.time(SurveyRow.TRANSACTION, random -> http.http("POST", "/v1/txn", transaction));
      Bench.Step publish = random -> http.http("POST", "/v1/topics/news", "\"x\"");
      timer.time(SurveyRow.PUBLISH, publish);
      timeEvents(port, "/v1/topics/news", SurveyRow.LISTEN, publish, timer);
      Bench.Step write = random -> http.http("PUT", "/v1/tree/watched", "0");
      timeEvents(port, "/v1/watch/watched", SurveyRow.WATCH, write, timer);
      timeSteps(http, timer);
      timer.time(SurveyRow.IMPORT, random -> http.http("PATCH", "/v1/tree/imported", imported));
      timer.time(SurveyRow.EXPORT, random -> http.http("GET", "/v1/tree?export", ""));
    }
  }

  private static void timeEvents(
      int port, String path, SurveyRow row, Bench.Step cause, SurveyTimer timer) throws Exception {
    try (ProtocolClient events = new ProtocolClient(port)) {
      events.send("GET " + path + " HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n");
      events.skipThrough("HTTP/1.1 200");
      timer.time(
          row,
          random -> {
            cause.run(random);
            events.skipThrough("data:");
          });
    }
  }

  private static void timeSteps(ProtocolClient http, SurveyTimer timer) throws Exception {
    timer.time(SurveyRow.LOCK, random -> step(http, "lock", "{}"));
    timer.time(
        SurveyRow.ONCE, random -> step(http, "once/" + newName(random), "{\"verb\":\"once\"}"));
    timer.time(
        SurveyRow.EVERY, random -> step(http, "every", "{\"verb\":\"every\",\"period\":\"1h\"}"));
    String schedule = "{\"verb\":\"schedule\",\"schedule\":\"" + SurveyData.LEAP_DAY + "\"}";
    timer.time(SurveyRow.SCHEDULE, random -> step(http, "cron", schedule));
    timer.time(SurveyRow.STATUS, random -> http.http("GET", "/v1/status/every", ""));
    timer.time(
        SurveyRow.CACHE, random -> step(http, "cache", "{\"verb\":\"cache\",\"period\":\"1h\"}"));
    timer.time(
        SurveyRow.CLAIM,
        random -> {
          http.http("POST", "/v1/tree/queue", "\"x\"");
          step(http, "queue", "{\"verb\":\"claim\"}");
        });
  }

  private static void step(ProtocolClient http, String key, String request) throws IOException {
    Value grant = Value.parse(http.http("POST", "/v1/locks/" + key, request));
    if (grant.fetch("outcome").asString().equals("run")) {
      String ending = "{\"id\":" + grant.fetch("id").toJson() + ",\"result\":1}";
      http.http("POST", "/v1/locks/" + key + "?finish", ending);
    }
  }

  static void timeApocrypha(int port, int keys, SurveyTimer timer) throws Exception {
    try (ProtocolClient wire = new ProtocolClient(port)) {
      SurveyData.timeBasicQueries(wire::apocrypha, keys, timer);
    }
  }

  static void timeSpeedy(int port, int keys, SurveyTimer timer) throws Exception {
    try (ProtocolClient http = new ProtocolClient(port)) {
      timer.time(SurveyRow.GET, random -> http.http("GET", "/kv/" + anyName(random, keys), ""));
      timer.time(SurveyRow.SET, random -> speedy(http, anyName(random, keys), "\"type\":1", "0"));
      timer.time(SurveyRow.SET_LARGE, random -> speedy(http, "large", "\"type\":1", LARGE_JSON));
      timer.time(SurveyRow.GET_LARGE, random -> http.http("GET", "/kv/large", ""));
      timer.time(SurveyRow.SET_TTL, random -> speedy(http, newName(random), "\"ttl\":0.02", "0"));
    }
  }

  private static void speedy(ProtocolClient http, String key, String lifetime, String json)
      throws IOException {
    http.http("POST", "/kv/", "{\"key\":\"" + key + "\"," + lifetime + ",\"value\":" + json + "}");
  }

  /** Humus's wide object has 1,000 paths, with one entity at each. */
  static void timeHumus(int port, SurveyTimer timer) throws Exception {
    String deep = "/" + String.join("/", SurveyData.DEEP);
    try (ProtocolClient http = new ProtocolClient(port)) {
      http.http("DELETE", "/", "");
      for (int i = 0; i < MEMBERS; i++) {
        http.http("POST", "/some/" + Dataset.leaf(i), Value.of(Dataset.text(i)).toJson());
      }
      http.http("POST", deep, "0");
      http.http("POST", "/large", LARGE_JSON);
      timer.time(
          SurveyRow.GET, random -> http.http("GET", "/some/" + anyName(random, MEMBERS), ""));
      timer.time(SurveyRow.PRINT, random -> http.http("GET", "/some", ""));
      timer.time(SurveyRow.GET_DEEP, random -> http.http("GET", deep, ""));
      timer.time(SurveyRow.GET_LARGE, random -> http.http("GET", "/large", ""));
      timer.time(SurveyRow.SET, random -> http.http("POST", "/some/" + newName(random), "0"));
      timer.time(SurveyRow.SET_DEEP, random -> http.http("POST", deep, "0"));
      timer.time(SurveyRow.SET_LARGE, random -> http.http("POST", "/large", LARGE_JSON));
      timer.time(SurveyRow.SET_TTL, random -> http.http("POST", "/brief?lifetime=1s", "0"));
      http.http("DELETE", "/", "");
    }
  }

  /** Scalaris's wide object has 1,000 keys. */
  static void timeScalaris(int port, SurveyTimer timer) throws Exception {
    try (ProtocolClient http = new ProtocolClient(port)) {
      for (int i = 0; i < MEMBERS; i++) {
        scalaris(http, "write", Dataset.leaf(i), asIs("0"));
      }
      timer.time(SurveyRow.GET, random -> scalaris(http, "read", anyName(random, MEMBERS)));
      timer.time(
          SurveyRow.SET, random -> scalaris(http, "write", anyName(random, MEMBERS), asIs("1")));
      timer.time(
          SurveyRow.APPEND, random -> scalaris(http, "add_del_on_list", "list", "[1]", "[]"));
      timer.time(SurveyRow.SET_LARGE, random -> scalaris(http, "write", "large", asIs(LARGE_JSON)));
      timer.time(SurveyRow.GET_LARGE, random -> scalaris(http, "read", "large"));
      String requests =
          "[{\"read\":\"%1$s\"},{\"write\":{\"%1$s\":%2$s}},{\"commit\":\"\"}]"
              .formatted(Dataset.leaf(0), asIs("2"));
      timer.time(SurveyRow.TRANSACTION, random -> call(http, "req_list", requests));
      timer.time(SurveyRow.PUBLISH, random -> scalaris(http, "publish", "news", "\"x\""));
    }
  }

  private static String asIs(String json) {
    return "{\"type\":\"as_is\",\"value\":" + json + "}";
  }

  private static void scalaris(ProtocolClient http, String method, String key, String... rest)
      throws IOException {
    call(http, method, "\"" + key + "\"" + (rest.length == 0 ? "" : ",") + String.join(",", rest));
  }

  private static void call(ProtocolClient http, String method, String parameters)
      throws IOException {
    String call = "{\"id\":0,\"method\":\"" + method + "\",\"params\":[" + parameters + "]}";
    String reply = http.http("POST", "/jsonrpc.yaws", call);
    if (!reply.contains("\"ok\"") || reply.contains("\"fail\"")) {
      throw new IOException(method + " gave " + reply);
    }
  }
}
