package dev.loam.cluster.storage;

import dev.loam.Value;
import java.util.Map;
import java.util.UUID;

/**
 * A node's identity, which is fixed when its directory is created.
 *
 * @param group distinguishes this cluster from others
 * @param directory a random id, which distinguishes this directory from a later one under the same
 *     name
 * @param founders the first members as {@code --peers} writes them; empty for a node that joined
 */
public record Identity(String node, UUID group, String directory, String founders) {
  public static Identity fresh(String node, UUID group, String founders) {
    return new Identity(node, group, UUID.randomUUID().toString(), founders);
  }

  static Identity parse(String json) {
    Value fields = Value.parse(json);
    return new Identity(
        fields.fetch("node").asString(),
        UUID.fromString(fields.fetch("group").asString()),
        fields.fetch("directory").asString(),
        fields.fetch("founders").asString());
  }

  String toJson() {
    return Value.object(
            Map.of(
                "node", Value.of(node),
                "group", Value.of(group.toString()),
                "directory", Value.of(directory),
                "founders", Value.of(founders)))
        .toJson();
  }
}
