package dev.loam.server.http;

import dev.loam.internal.value.Limits;
import dev.loam.server.net.DurationHistogram;
import dev.loam.server.net.Metrics;
import dev.loam.server.net.Services;
import io.netty.channel.Channel;
import java.util.List;
import java.util.function.Consumer;

/**
 * One HTTP listener: its routes, and the checks that every request must pass. It sets up each
 * connection that it is given.
 */
public final class HttpListener implements Consumer<Channel> {
  final String name;
  final Services services;
  final OriginAndTokenCheck originAndTokenCheck;
  final Router router;
  private final int bodyLimitBytes;
  private final Metrics.Outcomes outcomes;
  private final DurationHistogram durations;

  /** Makes a listener, whose name labels its metrics. */
  public HttpListener(
      String name, Services services, OriginAndTokenCheck originAndTokenCheck, List<Route> routes) {
    this(name, services, originAndTokenCheck, routes, Limits.COMMIT_BYTES);
  }

  /** Makes a listener with a lower limit on bodies than the store's, in whole MiB. */
  public HttpListener(
      String name,
      Services services,
      OriginAndTokenCheck originAndTokenCheck,
      List<Route> routes,
      int bodyLimitBytes) {
    this.name = name;
    this.bodyLimitBytes = bodyLimitBytes;
    this.services = services;
    this.originAndTokenCheck = originAndTokenCheck;
    this.router = new Router(routes);
    this.outcomes = services.metrics().outcomes(name);
    this.durations = services.metrics().httpDurations(name);
  }

  @Override
  public void accept(Channel channel) {
    RequestDecoder decoder = new RequestDecoder();
    channel.pipeline().addLast(decoder, new HttpConnection(this, decoder));
  }

  void checkBody(long bytes) {
    if (bytes > bodyLimitBytes) {
      throw Limits.exceeded("the body", (bodyLimitBytes >> 20) + " MiB for one request");
    }
  }

  void count(int status, long startNanos) {
    (status < 400 ? outcomes.ok() : status < 500 ? outcomes.refused() : outcomes.failed()).inc();
    durations.observe(System.nanoTime() - startNanos);
  }
}
