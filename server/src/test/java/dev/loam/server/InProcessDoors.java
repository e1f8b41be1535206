package dev.loam.server;

import dev.loam.Settings;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.embedded.Embedded;
import dev.loam.server.api.StatusRoutes;
import dev.loam.server.api.TreeRoutes;
import dev.loam.server.http.HttpListener;
import dev.loam.server.http.OriginAndTokenCheck;
import dev.loam.server.http.Route;
import dev.loam.server.monitor.WriteProbe;
import dev.loam.server.net.Network;
import dev.loam.server.net.Services;
import dev.loam.server.wire.WireDoor;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The native listener on a store with the test's own clock, and with further routes. */
final class InProcessDoors implements AutoCloseable {
  final Backend backend;
  final URI uri;
  private final Services services;
  private final Network network;

  InProcessDoors(Path store, InstantSource clock, Route... more) {
    backend = Embedded.open(store, Settings.DEFAULTS.withClock(clock));
    services = Services.of(backend, Duration.ofMinutes(1));
    network = new Network(services.metrics());
    List<Route> routes = new ArrayList<>(List.of(more));
    routes.addAll(TreeRoutes.routes());
    routes.addAll(StatusRoutes.routes(services, new WriteProbe(backend, store, services)));
    routes.add(new WireDoor(services, null).route());
    HttpListener site =
        new HttpListener("http", services, OriginAndTokenCheck.open(Set.of()), routes);
    InetSocketAddress any = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    uri = URI.create("http://127.0.0.1:" + network.listen("http", any, site).getPort());
  }

  @Override
  public void close() {
    network.drain();
    backend.close();
    network.close();
    services.workers().shutdown();
  }
}
