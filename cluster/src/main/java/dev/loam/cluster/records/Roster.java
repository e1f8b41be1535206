package dev.loam.cluster.records;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.value.codec.Encoder;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Every node that has ever served. A name stays taken for good, so that a node which has lost its
 * disk cannot come back under it. Each member's own token is also one of the store's, so that every
 * node accepts it.
 */
public final class Roster {
  private static final Key MEMBERS = ClusterCommands.AREA.child("members");

  private Roster() {}

  /** Returns the latest record of each node, by name. */
  public static Map<String, Enrol> read(Context context) {
    Map<String, Enrol> roster = new TreeMap<>();
    ClusterCommands.members(context, MEMBERS)
        .forEach(
            (node, record) ->
                roster.put(
                    node,
                    new Enrol(
                        node,
                        record.fetch("directory").asString(),
                        record.fetch("url").asString(),
                        record.fetch("token").asString())));
    return roster;
  }

  /** Returns the refusal for a new directory that claims a name which has been used. */
  public static LoamException taken(String node) {
    return LoamException.invalid(
        "the cluster has had a node named "
            + node
            + " before, which has been removed or has lost its data; remove "
            + node
            + " if it is still a member, and --join an empty directory under a new name");
  }

  /** Returns what a directory has recorded under a name, and refuses a name that is another's. */
  private static @Nullable Enrol ownRecord(Context context, String node, String directory) {
    Enrol earlier = read(context).get(node);
    if (earlier != null && !earlier.directory.equals(directory)) {
      throw taken(node);
    }
    return earlier;
  }

  private static void revokeUnlessInUse(Context context, String tokenHash) {
    if (!tokenHash.isEmpty()
        && read(context).values().stream().noneMatch(other -> other.tokenHash.equals(tokenHash))) {
      new TokenCommands.Revoke(new Token(tokenHash).id()).run(context);
    }
  }

  /**
   * Records a node that has started.
   *
   * @param directory the random name of its directory; empty once the node has been removed
   * @param tokenHash of its own token; empty if it asks for none
   */
  public record Enrol(String node, String directory, String url, String tokenHash)
      implements WriteCommand<Void>, Returns.Nothing {
    /** Returns false for a node that has only claimed its name, or has been removed. */
    public boolean isServing() {
      return !url.isEmpty();
    }

    @Override
    public Void run(Context context) {
      Enrol earlier = ownRecord(context, node, directory);
      store(context);
      if (!tokenHash.isEmpty()) {
        new TokenCommands.Create(new Token(tokenHash), Access.FULL).run(context);
      }
      if (earlier != null) {
        revokeUnlessInUse(context, earlier.tokenHash);
      }
      return null;
    }

    private void store(Context context) {
      Map<String, Value> record =
          Map.of(
              "directory", Value.of(directory), "url", Value.of(url), "token", Value.of(tokenHash));
      context.edit().put(MEMBERS.child(node), Value.object(record), null);
    }

    @Override
    public void encode(Encoder out) {
      ClusterCommands.start(out, ClusterCommands.Op.ENROL);
      out.text(node).text(directory).text(url).text(tokenHash);
    }
  }

  /** Reserves a name for the directory of a node that is about to join. */
  public record Claim(String node, String directory)
      implements WriteCommand<Void>, Returns.Nothing {
    @Override
    public Void run(Context context) {
      if (ownRecord(context, node, directory) == null) {
        new Enrol(node, directory, "", "").store(context);
      }
      return null;
    }

    @Override
    public void encode(Encoder out) {
      ClusterCommands.start(out, ClusterCommands.Op.CLAIM).text(node).text(directory);
    }
  }

  /** Records that a node has been removed, and revokes its token. */
  public record Retire(String node) implements WriteCommand<Void>, Returns.Nothing {
    @Override
    public Void run(Context context) {
      Enrol earlier = read(context).get(node);
      if (earlier != null) {
        new Enrol(node, "", "", "").store(context);
        revokeUnlessInUse(context, earlier.tokenHash);
      }
      return null;
    }

    @Override
    public void encode(Encoder out) {
      ClusterCommands.start(out, ClusterCommands.Op.RETIRE).text(node);
    }
  }

  /** Forgets all about a cluster, in a copy of its data that is to start another. */
  public record Disband() implements WriteCommand<Void>, Returns.Nothing {
    @Override
    public Void run(Context context) {
      Map<String, Enrol> roster = read(context);
      context.edit().delete(ClusterCommands.AREA);
      roster.values().forEach(member -> revokeUnlessInUse(context, member.tokenHash));
      return null;
    }

    @Override
    public void encode(Encoder out) {
      ClusterCommands.start(out, ClusterCommands.Op.DISBAND);
    }
  }
}
