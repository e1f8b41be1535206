package dev.loam.internal.storage.log;

/**
 * What one sync made durable.
 *
 * @param revision the store's revision after the commits in the payload
 * @param end the position that follows the frame
 */
public record Frame(long revision, byte[] payload, long end) {}
