package dev.loam.e2e.cluster;

import dev.loam.LoamException;
import dev.loam.internal.commands.Commands;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Machine;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.checkpoint.Manifest;
import dev.loam.internal.storage.checkpoint.MergePolicy;
import dev.loam.internal.storage.disk.LocalDisk;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** Runs a file of commands as a node would, and prints a hash of each one's outcome and commits. */
public final class CommandRunner {
  private CommandRunner() {}

  /**
   * Takes the file, which holds {@code (time | command)...}, a directory for checkpoints, and the
   * number of commands between two of those.
   */
  public static void main(String[] arguments) throws IOException {
    byte[] stream = Files.readAllBytes(Path.of(arguments[0]));
    int interval = Integer.parseInt(arguments[2]);
    StringBuilder lines = new StringBuilder();
    try (LocalDisk disk = LocalDisk.at(Path.of(arguments[1]))) {
      disk.createDirectory();
      Checkpoints checkpoints = new Checkpoints(disk);
      checkpoints.install(Manifest.empty(interval, 0, 0));
      Tree tree = checkpoints.current().tree();
      Decoder in = Decoder.trusted(stream, 0, stream.length);
      for (int count = 1; in.hasMore(); count++) {
        tree = runNext(in, tree, lines);
        if (count % interval == 0) {
          checkpoints.flush(tree, count - interval, count, 0);
          checkpoints.merge(MergePolicy.BUSY);
          tree = checkpoints.current().tree();
        }
      }
    }
    System.out.print(lines);
  }

  private static Tree runNext(Decoder in, Tree tree, StringBuilder lines) {
    long timeMillis = in.number();
    Encoder effects = new Encoder();
    Machine machine = new Machine(tree, effects);
    try {
      Command<?> command = Commands.decode(in);
      effects.optionalValue(command.encodeUntypedResult(machine.run(command, timeMillis)));
      lines.append("done ");
    } catch (LoamException refusal) {
      effects.text(refusal.getMessage());
      lines.append(refusal.kind()).append(' ');
    }
    lines.append(UUID.nameUUIDFromBytes(effects.toByteArray())).append('\n');
    return machine.tree();
  }
}
