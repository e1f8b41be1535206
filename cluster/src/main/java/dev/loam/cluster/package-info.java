/**
 * The replicated store: a {@link dev.loam.cluster.ClusterNode} is a backend whose commits come from
 * Raft's log. Consensus is Apache Ratis's, and no Ratis type leaves this module.
 *
 * <p>This package starts a node and handles membership: founding, joining, removal and the transfer
 * of leadership. It builds on {@code replica}, which builds on {@code ratis}, which builds on
 * {@code storage}. {@code records} has the cluster's own commands, and {@code tls} its
 * certificates.
 */
@NullMarked
package dev.loam.cluster;

import org.jspecify.annotations.NullMarked;
