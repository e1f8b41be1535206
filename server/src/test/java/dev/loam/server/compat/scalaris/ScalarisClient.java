package dev.loam.server.compat.scalaris;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Value;
import dev.loam.server.TestServer;
import dev.loam.server.http.Request;
import java.net.URI;
import java.net.http.HttpResponse;
import java.util.List;

/**
 * Calls the Scalaris listener as its own clients do. Single quotes in JSON stand for double ones.
 */
record ScalarisClient(TestServer server) {
  static final Value OK = json("{'status':'ok'}");

  static Value json(String text) {
    return Value.parse(text.replace('\'', '"'));
  }

  static String asIs(Object json) {
    return "{'type':'as_is','value':" + json + "}";
  }

  HttpResponse<String> post(String path, String body) {
    return TestServer.send("POST", URI.create(server.uri("scalaris") + path), body);
  }

  /** Returns the whole reply to a call. */
  Value reply(String method, String parameters) {
    String body =
        "{'jsonrpc':'2.0','method':'" + method + "','params':[" + parameters + "],'id':0}";
    HttpResponse<String> reply = post("/jsonrpc.yaws", Request.encode(body.replace('\'', '"')));
    assertThat(reply.statusCode()).isEqualTo(200);
    return Value.parse(reply.body());
  }

  Value call(String method, String parameters) {
    return reply(method, parameters).fetch("result");
  }

  void write(String key, Object json) {
    assertThat(call("write", "'" + key + "'," + asIs(json))).isEqualTo(OK);
  }

  Value read(String key) {
    return unwrapped(call("read", "'" + key + "'"));
  }

  static Value unwrapped(Value result) {
    return result.fetch("value").fetch("value");
  }

  /** Starts a transaction. */
  Step begin(String requests) {
    return new Step(this, call("req_list", "[" + requests + "]"));
  }

  /** A transaction after one of its calls. */
  record Step(ScalarisClient client, Value result) {
    Value tlog() {
      return result.fetch("tlog");
    }

    List<Value> results() {
      return result.fetch("results").asList();
    }

    Step then(String requests) {
      return new Step(client, client.call("req_list", tlog() + ",[" + requests + "]"));
    }

    Value commit() {
      return then("{'commit':''}").results().get(0);
    }
  }
}
