/** What Loam's outgoing connections share: the host of a URL, and the client's side of TLS. */
@NullMarked
package dev.loam.internal.net;

import org.jspecify.annotations.NullMarked;
