package dev.loam.server.net;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.ssl.SslHandler;

/**
 * Ends a connection without costing the peer its last replies, as closing with input unread would:
 * that resets the connection. So the output ends first, and the input is discarded until the peer
 * closes or the {@link Watchdog} finds it silent.
 */
// A write that fails closes the channel, which is all that could be done about it.
@SuppressWarnings("FutureReturnValueIgnored")
final class LingeringClose {
  private LingeringClose() {}

  /** Ends the output once all that was written has been sent. */
  static void endOutput(Channel channel, Runnable then) {
    SslHandler tls = channel.pipeline().get(SslHandler.class);
    channel
        .writeAndFlush(Unpooled.EMPTY_BUFFER)
        .addListener(
            sent -> {
              if (!sent.isSuccess()) {
                channel.close();
              } else if (tls != null) {
                tls.closeOutbound().addListener(notified -> shutDown(channel, then));
              } else {
                shutDown(channel, then);
              }
            });
  }

  private static void shutDown(Channel channel, Runnable then) {
    ((DuplexChannel) channel).shutdownOutput();
    then.run();
  }
}
