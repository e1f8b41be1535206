package dev.loam.server.monitor;

import static java.util.Objects.requireNonNullElse;

import dev.loam.Key;
import dev.loam.Subscription;
import dev.loam.cluster.ClusterNode;
import dev.loam.cluster.MemberHealth;
import dev.loam.internal.commands.topics.TopicCommands;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.engine.LocalBackend;
import dev.loam.internal.machine.Command;
import dev.loam.server.net.Metrics;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The measurements of a server's store, which are taken for each scrape. */
public final class StoreMetrics {
  private final LocalBackend backend;
  private final Path store;
  private final @Nullable ClusterNode node;

  public StoreMetrics(LocalBackend backend, Path store, @Nullable ClusterNode node) {
    this.backend = backend;
    this.store = store;
    this.node = node;
  }

  public void addTo(Metrics metrics) {
    File directory = store.toFile();
    metrics.gauge("loam_revision", "The store's revision.", () -> read(new Reads.Revision()));
    metrics.gauge(
        "loam_history_oldest_revision",
        "The oldest revision at which the whole tree can be read.",
        backend::oldestRevision);
    metrics.gauge(
        "loam_webhook_backlog", "Messages that wait for their subscribers.", this::webhookBacklog);
    metrics.gauge("loam_store_bytes", "The size of the store's files.", () -> bytesIn(directory));
    metrics.gauge(
        "loam_disk_free_bytes", "Room left on the store's file system.", directory::getUsableSpace);
    metrics.gauge(
        "loam_disk_size_bytes", "The size of the store's file system.", directory::getTotalSpace);
    backend.timeCommits(
        metrics.histogram(
                "loam_commit_duration_seconds", "Time to make one batch of writes durable.")
            ::observe);
    if (node != null) {
      addCluster(metrics, node);
    }
  }

  private static void addCluster(Metrics metrics, ClusterNode node) {
    MemberHealth health = node.health();
    metrics.gauge(
        "loam_cluster_is_leader", "1 on the leader, else 0.", () -> node.isLeader() ? 1 : 0);
    metrics.gauges(
        "loam_cluster_follower_lag_entries",
        "On the leader: the entries of the log that a follower lacks.",
        "follower",
        sample ->
            health
                .followers()
                .forEach(follower -> sample.accept(follower.id(), (double) follower.lagEntries())));
    metrics.gauges(
        "loam_cluster_follower_up",
        "On the leader: 1 if a follower answers, else 0.",
        "follower",
        sample ->
            health
                .followers()
                .forEach(follower -> sample.accept(follower.id(), follower.isUp() ? 1 : 0)));
  }

  private <R> R read(Command<R> command) {
    return node == null ? backend.execute(command) : command.run(node.staleSnapshot());
  }

  private long webhookBacklog() {
    return read(new TopicCommands.Subscriptions(Key.root())).stream()
        .mapToLong(Subscription::waiting)
        .sum();
  }

  /** Unlike a walk, this passes over the files that a merge deletes meanwhile. */
  private static long bytesIn(File directory) {
    long bytes = 0;
    for (File file : requireNonNullElse(directory.listFiles(), new File[0])) {
      if (!Files.isSymbolicLink(file.toPath())) {
        bytes += file.isDirectory() ? bytesIn(file) : file.length();
      }
    }
    return bytes;
  }
}
