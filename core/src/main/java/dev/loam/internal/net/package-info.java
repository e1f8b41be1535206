/** What Loam's outgoing connections share: the client's side of TLS. */
@NullMarked
package dev.loam.internal.net;

import org.jspecify.annotations.NullMarked;
