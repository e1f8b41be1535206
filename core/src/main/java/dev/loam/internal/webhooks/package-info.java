/** Delivers queued messages to subscribers over HTTP, on the side that has threads and sockets. */
@NullMarked
package dev.loam.internal.webhooks;

import org.jspecify.annotations.NullMarked;
