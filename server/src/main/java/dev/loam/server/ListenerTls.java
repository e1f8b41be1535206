package dev.loam.server;

import static java.util.Objects.requireNonNull;

import dev.loam.LoamException;
import dev.loam.cluster.tls.CertificateLoader;
import dev.loam.cluster.tls.Credentials;
import dev.loam.cluster.tls.HandshakeLog;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import java.io.Closeable;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Instant;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** TLS for the native listener. Each connection gets the certificate that was loaded last. */
final class ListenerTls implements Closeable {
  private final HandshakeLog log = new HandshakeLog();
  private final CertificateLoader loader;
  private volatile @Nullable Loaded loaded;

  private record Loaded(SslContext context, String description) {}

  /** Loads a certificate chain and its key, or refuses them. */
  ListenerTls(Path certificate, Path key) {
    loader = new CertificateLoader("--tls-cert and --tls-key", certificate, key, this::use);
    loader.load();
  }

  private void use(Credentials credentials) {
    try {
      SslContext context =
          SslContextBuilder.forServer(credentials.key(), credentials.chain()).build();
      loaded = new Loaded(context, credentials.toString());
      log.clear();
    } catch (SSLException e) {
      throw LoamException.invalid("Java refuses them (" + e.getCause() + "); have new ones issued");
    }
  }

  Instant expiry() {
    return loader.expiry();
  }

  void reload() {
    loader.reload();
  }

  /** Returns the set-up that puts TLS in front of another. */
  Consumer<Channel> before(Consumer<Channel> plain) {
    return channel -> {
      Loaded current = requireNonNull(loaded);
      SslHandler tls = current.context().newHandler(channel.alloc());
      // A channel that has closed may no longer know its peer.
      InetSocketAddress client = (InetSocketAddress) channel.remoteAddress();
      tls.handshakeFuture()
          .addListener(
              handshake -> {
                if (!handshake.isSuccess() && client != null) {
                  noteFailure(client.getHostString(), handshake.cause(), current);
                }
              });
      channel.pipeline().addLast(tls);
      plain.accept(channel);
    };
  }

  /** Only a client can tell that the host or the authority is not the one that it expects. */
  private void noteFailure(String client, Throwable failure, Loaded shown) {
    if (HandshakeLog.isForIllegalName(failure)) {
      log.warn(
          client,
          "name",
          "the client at %s calls this server by a name that TLS does not allow, such as one with an underscore; use another name, or the IP address"
              .formatted(client));
    }
    HandshakeLog.certificateAlert(failure)
        .ifPresent(
            alert ->
                log.warn(
                    client,
                    alert,
                    "the client at %s refuses the certificate %s (%s); it must call one of the certificate's hosts, trust its authority and have the right time"
                        .formatted(client, shown.description(), alert)));
  }

  @Override
  public void close() {
    loader.close();
  }
}
