package dev.loam.internal.commands.retry;

import dev.loam.LoamException;
import dev.loam.internal.commands.Commands;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;

/** Decodes this family of commands. */
public final class RetryCommands {
  /** The order is part of the encoding. */
  enum Op {
    NUMBERED,
    FORGET,
    KEYED,
    REFUSE,
    SERIES,
    RESERVE,
    COUNT_AHEAD,
    GIVE_WAY,
    RELEASE,
    NEEDED_KEYS
  }

  private static final Op[] OPS = Op.values();

  private RetryCommands() {}

  public static Command decode(Decoder in) {
    return switch (in.choice(OPS)) {
      case NUMBERED ->
          new SequencedWrite(
              in.fixed(8), in.number(), in.number(), in.number(), Commands.decode(in));
      case FORGET -> new ForgetClient(in.fixed(8), in.number());
      case KEYED -> new IdempotentWrite(in.text(), in.text(), in.bytes(), Commands.decode(in));
      case REFUSE -> new RefusedWrite(in.choice(LoamException.Kind.values()), in.text());
      case SERIES -> WriteSeries.decode(in);
      case RESERVE -> new Reservations.Reserve(in.text(), in.number(), Reservations.decodeKeys(in));
      case COUNT_AHEAD -> new Reservations.CountAhead(in.text());
      case GIVE_WAY -> new Reservations.GiveWay(in.text());
      case RELEASE -> new Reservations.Release(in.text());
      case NEEDED_KEYS -> new Reservations.NeededKeys();
    };
  }

  static Encoder start(Encoder out, Op op) {
    return out.choice(Command.Family.RETRIES).choice(op);
  }
}
