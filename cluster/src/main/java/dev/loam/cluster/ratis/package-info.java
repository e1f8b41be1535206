/**
 * Apache Ratis, set up so that it keeps Loam's promises. This package knows entries as bytes.
 *
 * <p>Invariants: a follower confirms an entry only once it is synced, and a vote or a term only
 * once its file's name is. A node whose directory has not been accepted confirms nothing, and
 * neither gives votes nor asks for them. Ratis's own reads are never used, since a leader that is
 * cut off serves them.
 */
@NullMarked
package dev.loam.cluster.ratis;

import org.jspecify.annotations.NullMarked;
