package dev.loam.internal.storage.log;

/**
 * One record of the write-ahead log: the commits that one sync made durable.
 *
 * @param revision the store's revision after the commits in the payload
 * @param end the position that follows the frame
 */
public record Frame(long revision, byte[] payload, long end) {}
