package dev.loam.server.wire;

import dev.loam.Key;
import dev.loam.internal.machine.Context;
import dev.loam.internal.remote.Wire;
import dev.loam.server.access.Caller;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Route;
import dev.loam.server.net.DurationHistogram;
import dev.loam.server.net.Metrics;
import dev.loam.server.net.Services;
import io.netty.channel.Channel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.security.SecureRandom;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The entry points of the binary protocol, and what its connections share. A server has one. */
public final class WireDoor {
  final Services services;
  final Metrics.Outcomes outcomes;
  final DurationHistogram durations;
  final @Nullable Supplier<Context> ownCopy;

  /** The queue of exclusive sessions for each subtree that a token has had, and for the root. */
  private final Map<Key, ThreadPoolExecutor> exclusiveSessions = new ConcurrentHashMap<>();

  private final SecureRandom clientNumbers = new SecureRandom();

  /**
   * Makes the door.
   *
   * @param ownCopy gives a cluster node's tree as it stands; null for a server that is never behind
   */
  public WireDoor(Services services, @Nullable Supplier<Context> ownCopy) {
    this.ownCopy = ownCopy;
    this.services = services;
    this.outcomes = services.metrics().outcomes("wire");
    this.durations = services.metrics().durations("wire");
  }

  /**
   * Exclusive sessions run one at a time anyway, so one thread serves those of a subtree in order
   * of arrival, and those that wait cost no thread. It ends by itself when it is idle.
   */
  ThreadPoolExecutor exclusiveSessions(Key scope) {
    return exclusiveSessions.computeIfAbsent(
        scope,
        first ->
            new ThreadPoolExecutor(
                0,
                1,
                5,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                new DefaultThreadFactory("loam-transactions", true)));
  }

  /** Returns the route that upgrades an HTTP connection. */
  public Route route() {
    return new Route(
        "GET",
        Wire.PATH,
        request -> new Answer.Upgrade(Wire.PROTOCOL, channel -> serve(channel, request.caller())));
  }

  /** Serves a connection to the store's Unix socket, whose peer could read the files as well. */
  public void serveOwner(Channel channel) {
    serve(channel, Caller.OWNER.with(services.trail("socket", channel)));
  }

  private void serve(Channel channel, Caller caller) {
    WireConnection connection = new WireConnection(this, caller);
    channel
        .pipeline()
        .addLast(connection.requestTimer, connection.new ShutdownNotice(), connection);
    connection.greet(clientNumbers.nextLong());
  }
}
