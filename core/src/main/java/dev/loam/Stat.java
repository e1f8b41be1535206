package dev.loam;

import java.time.Instant;
import java.util.Optional;

/**
 * What is known about a node apart from its value.
 *
 * @param type the kind of value
 * @param size the members of an object, the items of a list, or the bytes of a scalar
 * @param version 0 when the node was created, plus one for each later commit at or beneath it
 * @param revision the store-wide number of the last commit at or beneath the node
 * @param modified the time of that commit
 * @param lifetime the node's own lifetime
 * @param expires when the node expires, by its own lifetime or an ancestor's; empty for never
 */
public record Stat(
    Value.Type type,
    long size,
    long version,
    long revision,
    Instant modified,
    Lifetime lifetime,
    Optional<Instant> expires) {}
