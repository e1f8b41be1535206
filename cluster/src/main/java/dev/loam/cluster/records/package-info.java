/**
 * The cluster's own records in the system space, and the commands on them. Only nodes propose these
 * commands: the decoder of clients' commands does not know them.
 */
@NullMarked
package dev.loam.cluster.records;

import org.jspecify.annotations.NullMarked;
