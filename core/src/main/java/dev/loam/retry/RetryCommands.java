package dev.loam.retry;

import dev.loam.LoamException;
import dev.loam.codec.Decoder;
import dev.loam.codec.Encoder;
import dev.loam.command.Commands;
import dev.loam.machine.Command;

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
          new Numbered(in.fixed(8), in.number(), in.number(), in.number(), Commands.decode(in));
      case FORGET -> new Forget(in.fixed(8), in.number());
      case KEYED -> new Keyed(in.text(), in.text(), in.bytes(), Commands.decode(in));
      case REFUSE -> new Refuse(in.choice(LoamException.Kind.values()), in.text());
      case SERIES -> Series.decode(in);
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
