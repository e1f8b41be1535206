package dev.loam.internal.commands.entity;

import dev.loam.internal.machine.Command;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;

/** Decodes this family of commands. */
public final class EntityCommands {
  enum Op {
    ADD,
    GATHER,
    FETCH,
    REPLACE,
    REMOVE,
    CLEAR,
    SINGLE,
    EACH,
    TRANSACT,
    DELETE
  }

  private EntityCommands() {}

  /** Reads a command of this family. */
  public static Command decode(Decoder in) {
    return switch (in.choice(Op.values())) {
      case ADD -> Entities.Add.decode(in);
      case GATHER ->
          new Entities.Gather(EntityPath.decode(in), in.choice(Entities.Renewing.values()));
      case FETCH -> new Entities.Fetch(EntityPath.decode(in), in.number());
      case REPLACE ->
          new Entities.Replace(EntityPath.decode(in), in.number(), in.value(), in.lifetime());
      case REMOVE -> new Entities.Remove(EntityPath.decode(in), in.number());
      case CLEAR -> new Entities.Clear(EntityPath.decode(in));
      case SINGLE -> new RequestLists.Single(in.key(), ScalarisRequest.decode(in));
      case EACH -> new RequestLists.Each(in.key(), ScalarisRequest.decodeAll(in));
      case TRANSACT ->
          new RequestLists.Transact(in.key(), Tlog.decode(in), ScalarisRequest.decodeAll(in));
      case DELETE -> new RequestLists.Delete(in.key());
    };
  }

  static Encoder start(Encoder out, Op op) {
    return out.choice(Command.Family.ENTITIES).choice(op);
  }
}
