package dev.loam.server;

import dev.loam.Key;
import dev.loam.internal.value.Limits;
import dev.loam.server.compat.apocrypha.ApocryphaListener;
import dev.loam.server.compat.humus.HumusRoutes;
import dev.loam.server.compat.scalaris.ScalarisRoutes;
import dev.loam.server.compat.speedy.SpeedyRoutes;
import dev.loam.server.http.HttpListener;
import dev.loam.server.http.OriginAndTokenCheck;
import dev.loam.server.http.Route;
import dev.loam.server.net.Services;
import io.netty.channel.Channel;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A listener for one of the borrowed protocols, none of which has authentication. */
record Door(String name, InetSocketAddress address, Opener opener) {
  /** Makes what sets a door's connections up. */
  interface Opener {
    Consumer<Channel> open(Services services, OriginAndTokenCheck gate);
  }

  /** Returns the doors that the options name, and refuses bad settings for them. */
  static List<Door> named(Options options, Map<String, String> environment) {
    List<Door> doors = new ArrayList<>();
    if (options.apocrypha != null) {
      String name = ApocryphaListener.NAME;
      Key root = options.apocryphaWholeTree ? Key.root() : Key.of(name);
      doors.add(
          new Door(
              name,
              options.openAddress(name, options.apocrypha, "127.0.0.1:9999"),
              (services, gate) -> new ApocryphaListener(services, root)));
    }
    if (options.speedy != null) {
      InetSocketAddress address = options.openAddress("speedy", options.speedy, "127.0.0.1:3023");
      doors.add(http("speedy", address, SpeedyRoutes.routes(environment), Limits.COMMIT_BYTES));
    }
    if (options.humus != null) {
      String usual = environment.getOrDefault("HUMUS_SOCKET_ADDRESS", "127.0.0.1:3030");
      InetSocketAddress address = options.openAddress("humus", options.humus, usual);
      doors.add(http("humus", address, HumusRoutes.routes(environment), Limits.COMMIT_BYTES));
    }
    if (options.scalaris != null) {
      InetSocketAddress address =
          options.openAddress("scalaris", options.scalaris, "127.0.0.1:8000");
      doors.add(http("scalaris", address, ScalarisRoutes.routes(), ScalarisRoutes.BODY_BYTES));
    }
    return doors;
  }

  private static Door http(
      String name, InetSocketAddress address, List<Route> routes, int bodyLimitBytes) {
    return new Door(
        name,
        address,
        (services, gate) -> new HttpListener(name, services, gate, routes, bodyLimitBytes));
  }
}
