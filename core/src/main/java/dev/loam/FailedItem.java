package dev.loam;

import java.time.Instant;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * An item that a queue has given up on, and why. One that was put into the list of failures by
 * other means has no attempts, and nothing but the item.
 *
 * @param exit the status of the shell's command, if one has ended
 * @param attempts how often it was tried
 * @param time when its last attempt ended
 * @param runId the {@link Run#id} of its attempts
 * @param output the exception that the work threw, or the end of what the command printed
 */
public record FailedItem(
    Value item,
    OptionalInt exit,
    long attempts,
    Optional<Instant> time,
    Optional<String> runId,
    Optional<String> output) {}
