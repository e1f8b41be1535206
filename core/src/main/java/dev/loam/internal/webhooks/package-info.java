/**
 * Delivers queued messages to subscribers over HTTP. The queues themselves are kept by the
 * deterministic commands in {@code commands.topics}; the threads and sockets are here.
 */
@NullMarked
package dev.loam.internal.webhooks;

import org.jspecify.annotations.NullMarked;
