package dev.loam.server.topics;

import dev.loam.Event;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.commands.topics.TopicCommands;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Problem;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import dev.loam.server.http.Route;
import java.util.List;

/** Publishing, listening and subscribing, beneath {@code /v1/topics}. */
public final class TopicRoutes {
  private static final String PATH = "/v1/topics/{key}";

  private TopicRoutes() {}

  /** Returns the routes. */
  public static List<Route> routes() {
    return List.of(
        new Route("GET", PATH, TopicRoutes::get),
        new Route("POST", PATH, TopicRoutes::publish),
        new Route("PUT", PATH, TopicRoutes::subscribe),
        new Route("DELETE", PATH, TopicRoutes::unsubscribe));
  }

  private static Answer get(Request request) {
    Key key = request.key();
    if (request.hasOnly("subscribers")) {
      return Answer.json(new TopicCommands.Subscribers(key));
    } else if (request.isSet("deliveries") || key.isRoot()) {
      request.allowParameters("deliveries");
      Key scope = key.isRoot() ? request.caller().access().scope() : key;
      return Answer.json(new TopicCommands.Subscriptions(scope));
    }
    request.allowParameters("after", "subscribers", "deliveries");
    return new Answer.Events(Interest.topic(key), Event::toValue);
  }

  private static Answer publish(Request request) {
    request.allowParameters();
    return Answer.json(new TopicCommands.Publish(request.key(), request.json()));
  }

  private static Answer subscribe(Request request) {
    return Answer.run(
        TopicCommands.Subscribe.url(request.key(), subscriber(request)),
        isNew -> Response.empty(isNew ? 201 : 200));
  }

  private static Answer unsubscribe(Request request) {
    Key topic = request.key();
    return Answer.ifFound(
        new TopicCommands.Unsubscribe(topic, subscriber(request)),
        () -> new Problem(404, LoamException.Kind.MISSING, topic + " has no such subscriber"));
  }

  private static String subscriber(Request request) {
    request.allowParameters("subscriber");
    String url = request.parameter("subscriber");
    if (url == null) {
      throw LoamException.invalid("name the subscriber with ?subscriber=URL; to publish, POST");
    }
    return url;
  }
}
