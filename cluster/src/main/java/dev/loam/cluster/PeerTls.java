package dev.loam.cluster;

import java.nio.file.Path;

/**
 * The PEM files with which nodes prove themselves to each other.
 *
 * @param authority whoever holds a certificate that it has signed may act as a node
 */
public record PeerTls(Path certificate, Path key, Path authority) {}
