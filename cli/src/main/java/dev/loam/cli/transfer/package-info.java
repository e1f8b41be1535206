/**
 * {@code --import} and {@code --export}, which {@link dev.loam.cli.transfer.Transfers} starts. It
 * imports JSON, JSON Lines and YAML, in memory that does not grow with the file. Each format's
 * parser streams events to {@code DistinctMembers}, which drops members that a later one overrides,
 * and {@code Partitioner} cuts the rest into commits.
 */
@NullMarked
package dev.loam.cli.transfer;

import org.jspecify.annotations.NullMarked;
