/**
 * Certificates and keys from PEM files, for the peers and for the server's listener alike.
 *
 * <p>Invariants: files that are refused change nothing, and no message quotes a key. A server
 * without TLS loads none of these classes, and so nothing of Bouncy Castle.
 */
@NullMarked
package dev.loam.cluster.tls;

import org.jspecify.annotations.NullMarked;
