package dev.loam.internal.commands;

import dev.loam.internal.commands.entity.EntityCommands;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.retry.RetryCommands;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.commands.topics.TopicCommands;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.commands.tree.Lists;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;

/** Reads any {@link Command} back from its encoding. */
public final class Commands {
  private static final Command.Family[] FAMILIES = Command.Family.values();

  private Commands() {}

  public static byte[] encode(Command command) {
    Encoder out = new Encoder();
    command.encode(out);
    return out.toByteArray();
  }

  public static Command decode(Decoder in) {
    in.enter();
    Command command =
        switch (in.choice(FAMILIES)) {
          case READS -> Reads.decode(in);
          case WRITES -> Writes.decode(in);
          case LISTS -> Lists.decode(in);
          case LIFETIMES -> Lifetimes.decode(in);
          case COMPOSITES -> Composites.decode(in);
          case QUERIES -> Query.decode(in);
          case RETRIES -> RetryCommands.decode(in);
          case TOKENS -> TokenCommands.decode(in);
          case TOPICS -> TopicCommands.decode(in);
          case LEASES -> LeaseCommands.decode(in);
          case ENTITIES -> EntityCommands.decode(in);
        };
    in.leave();
    return command;
  }
}
