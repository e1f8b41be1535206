package dev.loam.cli.transfer;

import dev.loam.internal.machine.Command;
import java.util.List;

/**
 * Writes that fit one commit.
 *
 * @param bytes the size of the names and scalars in them
 * @param nodes the number of scalars, lists and objects
 */
record Part(List<Command<?>> writes, long bytes, long nodes) {}
