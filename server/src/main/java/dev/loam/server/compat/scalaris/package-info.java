/** The Scalaris door: its JSON-RPC protocol, on the keys and topics beneath {@code scalaris}. */
@NullMarked
package dev.loam.server.compat.scalaris;

import org.jspecify.annotations.NullMarked;
