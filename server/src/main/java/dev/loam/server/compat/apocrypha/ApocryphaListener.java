package dev.loam.server.compat.apocrypha;

import dev.loam.Key;
import dev.loam.server.access.Caller;
import dev.loam.server.net.DurationHistogram;
import dev.loam.server.net.Metrics;
import dev.loam.server.net.Services;
import io.netty.channel.Channel;
import java.util.function.Consumer;

/** Sets up the connections of the Apocrypha listener, which share a root and a reply cache. */
public final class ApocryphaListener implements Consumer<Channel> {
  public static final String NAME = "apocrypha";

  final Services services;
  final Key root;
  final ReplyCache cache;
  final Metrics.Outcomes outcomes;
  final DurationHistogram durations;

  /** Makes a listener that sees only what lies beneath a key. */
  public ApocryphaListener(Services services, Key root) {
    this.services = services;
    this.root = root;
    this.cache = new ReplyCache(root, services.metrics());
    this.outcomes = services.metrics().outcomes(NAME);
    this.durations = services.metrics().durations(NAME);
  }

  @Override
  public void accept(Channel channel) {
    ApocryphaConnection connection =
        new ApocryphaConnection(this, Caller.OWNER.with(services.trail(NAME, channel)));
    channel.pipeline().addLast(connection.timer, connection);
  }
}
