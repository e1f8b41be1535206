/**
 * Topics and their webhooks: the commands, and the records that they keep. The package {@code
 * webhooks} does the sending.
 *
 * <pre>
 * subscribers / MIRROR OF THE TOPIC / = / URL   a SubscriptionRecord
 * messages / ID / body, readers                 a message, once, and how many queues hold it
 * outbox / URL / queue, state                   what waits for one URL, from all topics, in order
 * topic-serial                                  the last number given to a message or subscription
 * </pre>
 *
 * Invariants: a URL has an outbox only while something waits for it; a message leaves a queue only
 * after a 2xx reply, an unsubscribe, or a counted drop; only the holder of an outbox's claim sends.
 */
@NullMarked
package dev.loam.internal.commands.topics;

import org.jspecify.annotations.NullMarked;
