package dev.loam.cluster.ratis;

import static java.util.Objects.requireNonNull;

import dev.loam.internal.value.UrlAuthority;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.apache.ratis.thirdparty.io.grpc.Attributes;
import org.apache.ratis.thirdparty.io.grpc.EquivalentAddressGroup;
import org.apache.ratis.thirdparty.io.grpc.NameResolver;
import org.apache.ratis.thirdparty.io.grpc.NameResolverProvider;
import org.apache.ratis.thirdparty.io.grpc.NameResolverRegistry;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.jspecify.annotations.Nullable;

/**
 * Resolves the host names with an underscore, which gRPC's own resolver refuses. Other names still
 * go to that resolver.
 */
final class UnderscoreNames extends NameResolverProvider {
  private static final String SCHEME = "dns";

  /** Among the providers for one scheme, gRPC takes the one of highest priority. Its own has 5. */
  private static final int PRIORITY = 6;

  private final NameResolverProvider standard;

  private UnderscoreNames(NameResolverProvider standard) {
    this.standard = standard;
  }

  /** Takes effect for every channel that is made from now on. */
  static void register() {
    NameResolverRegistry registry = NameResolverRegistry.getDefaultRegistry();
    registry.register(new UnderscoreNames(registry.getProviderForScheme(SCHEME)));
  }

  /** The target is {@code dns:///HOST:PORT}. */
  @Override
  public NameResolver newNameResolver(URI target, NameResolver.Args arguments) {
    return target.getPath().contains("_")
        ? new Lookup(URI.create("/" + target.getPath()), arguments.getOffloadExecutor())
        : standard.newNameResolver(target, arguments);
  }

  @Override
  public String getDefaultScheme() {
    return SCHEME;
  }

  @Override
  protected boolean isAvailable() {
    return true;
  }

  @Override
  protected int priority() {
    return PRIORITY;
  }

  private static final class Lookup extends NameResolver {
    private final UrlAuthority peer;
    private final Executor executor;
    private @Nullable Listener2 listener;

    Lookup(URI address, Executor executor) {
      this.peer = requireNonNull(UrlAuthority.of(address));
      this.executor = executor;
    }

    @Override
    public String getServiceAuthority() {
      return peer.host() + ":" + peer.port();
    }

    @Override
    public void start(Listener2 started) {
      listener = started;
      refresh();
    }

    @Override
    public void refresh() {
      Listener2 receiver = requireNonNull(listener);
      executor.execute(() -> resolve(receiver));
    }

    private void resolve(Listener receiver) {
      try {
        receiver.onAddresses(
            Stream.of(InetAddress.getAllByName(peer.host()))
                .map(host -> new EquivalentAddressGroup(new InetSocketAddress(host, peer.port())))
                .toList(),
            Attributes.EMPTY);
      } catch (UnknownHostException e) {
        receiver.onError(Status.UNAVAILABLE.withDescription(e.getMessage()).withCause(e));
      }
    }

    @Override
    public void shutdown() {
      // A look-up holds nothing that needs closing.
    }
  }
}
