package dev.loam.cluster.tls;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;

/**
 * A node's handshake with itself, in memory. It runs the same checks that the peers will apply: the
 * authority, the host's name, the permitted uses and the algorithms.
 */
final class TrialHandshake {
  /** Room for all that one side sends before it waits for the other. */
  private static final int BUFFER_BYTES = 128 << 10;

  /** A handshake takes two round trips, or three if the server asks for another key share. */
  private static final int ROUND_TRIPS = 3;

  private TrialHandshake() {}

  /** Throws the failure that a peer would get if it called this host. */
  static void run(KeyManager keys, TrustManager trust, String host)
      throws GeneralSecurityException, SSLException {
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(new KeyManager[] {keys}, new TrustManager[] {trust}, null);
    SSLEngine client = context.createSSLEngine(host, -1);
    client.setUseClientMode(true);
    SSLParameters parameters = client.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    client.setSSLParameters(parameters);
    SSLEngine server = context.createSSLEngine();
    server.setUseClientMode(false);
    server.setNeedClientAuth(true);

    ByteBuffer toServer = ByteBuffer.allocate(BUFFER_BYTES);
    ByteBuffer toClient = ByteBuffer.allocate(BUFFER_BYTES);
    client.beginHandshake();
    server.beginHandshake();
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
      advance(client, toClient, toServer);
      advance(server, toServer, toClient);
    }
  }

  /** Runs one side until it has finished, or waits for the other. */
  private static void advance(SSLEngine side, ByteBuffer in, ByteBuffer out) throws SSLException {
    ByteBuffer plain = ByteBuffer.allocate(side.getSession().getApplicationBufferSize());
    in.flip();
    for (boolean hasMoved = true; hasMoved; ) {
      HandshakeStatus status = side.getHandshakeStatus();
      if (status == HandshakeStatus.NEED_TASK) {
        side.getDelegatedTask().run();
      } else if (status == HandshakeStatus.NEED_WRAP) {
        hasMoved = side.wrap(ByteBuffer.allocate(0), out).bytesProduced() > 0;
      } else {
        hasMoved = side.unwrap(in, plain).bytesConsumed() > 0;
      }
    }
    in.compact();
  }
}
