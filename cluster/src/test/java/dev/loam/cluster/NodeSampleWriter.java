package dev.loam.cluster;

import dev.loam.Ports;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.cluster.records.Roster;
import dev.loam.cluster.records.TurnQueue;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.samples.SampleWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Writes the sample of a node into the directory that the only argument names. */
public final class NodeSampleWriter {
  private NodeSampleWriter() {}

  public static void main(String[] args) throws Exception {
    SampleWriter writer = new SampleWriter(Path.of(args[0]));
    Peer self = new Peer("n1", "127.0.0.1", Ports.free());
    writer.note("peers", Value.of(self.toString()));
    NodeOptions options =
        new NodeOptions(
            writer.store(),
            self.id(),
            List.of(self),
            NodeOptions.FirstStart.BOOTSTRAP,
            null,
            null,
            Duration.ofSeconds(10),
            writer.settings());
    ClusterNode node = ClusterNode.start(options, Throwable::printStackTrace);
    node.enter("http://n1.invalid", Token.of("token of n1")).join();
    Store store = new BackedStore(node.backend());
    enrolAndRetire(node.backend(), "n2");
    writer.writeRuns(store);
    enrolAndRetire(node.backend(), "n3");
    writer.writeTailAndDie(store);
  }

  /** Commits the commands of a node that joins, takes a turn and is removed. */
  private static void enrolAndRetire(Backend backend, String id) {
    String url = "http://" + id + ".invalid";
    backend.execute(
        new Roster.Enrol(id, "directory of " + id, url, Token.of("token of " + id).hash()));
    backend.execute(new TurnQueue.Stand(id));
    backend.execute(new TurnQueue.Leave(id));
    backend.execute(new Roster.Retire(id));
  }
}
