/**
 * The replicated store: a {@link dev.loam.cluster.ClusterNode} is a backend whose commits come from
 * Raft's log. Consensus is Apache Ratis's, and no Ratis type leaves this module.
 */
@NullMarked
package dev.loam.cluster;

import org.jspecify.annotations.NullMarked;
