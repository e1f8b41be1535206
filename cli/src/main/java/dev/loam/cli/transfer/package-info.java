/**
 * Imports JSON, JSON Lines and YAML, in memory that does not grow with the file. The reader of a
 * format tells {@code DistinctMembers} what it finds, which passes on the members that count, and
 * {@code Partitioner} makes commits of those.
 */
@NullMarked
package dev.loam.cli.transfer;

import org.jspecify.annotations.NullMarked;
