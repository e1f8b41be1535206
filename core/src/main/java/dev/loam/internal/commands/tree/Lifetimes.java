package dev.loam.internal.commands.tree;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Policies;
import dev.loam.internal.machine.Sweep;
import dev.loam.internal.storage.tree.Prefetch;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The commands on deadlines and policies. */
public final class Lifetimes {
  private enum Op {
    EXPIRE,
    GET_POLICY,
    SET_POLICY,
    RENEW,
    SWEEP
  }

  private Lifetimes() {}

  public static Command decode(Decoder in) {
    return switch (in.choice(Op.values())) {
      case EXPIRE ->
          new Expire(in.key(), Objects.requireNonNullElse(in.lifetime(), Lifetime.sticky()));
      case GET_POLICY -> new GetPolicy(in.key());
      case SET_POLICY -> new SetPolicy(in.key(), Policy.fromValue(in.value()));
      case RENEW -> Renew.decode(in);
      case SWEEP -> new SweepExpired();
    };
  }

  private static Encoder start(Encoder out, Op op) {
    return out.choice(Command.Family.LIFETIMES).choice(op);
  }

  /** Gives a node another lifetime, counted from now, and gives whether there is such a node. */
  public record Expire(Key key, Lifetime lifetime) implements Writes.Write {
    @Override
    public Value run(Context context) {
      return Value.of(context.edit().setLifetime(key, lifetime));
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.EXPIRE).key(key).lifetime(lifetime);
    }
  }

  /** Gives a key's policy as an object, which is empty if there is none. */
  public record GetPolicy(Key key) implements Reads.Read {
    @Override
    public Value run(Context context) {
      return Policies.get(context, key).toValue();
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.GET_POLICY).key(key);
    }
  }

  /** Sets a key's policy, and gives the one that it had. */
  public record SetPolicy(Key key, Policy policy) implements Writes.Write {
    @Override
    public Value run(Context context) {
      Value before = Policies.get(context, key).toValue();
      Policies.set(context, key, policy);
      return before;
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.SET_POLICY).key(key).value(policy.toValue());
    }
  }

  /** Stores reads of idle nodes: each key with the time at which it was read. */
  public record Renew(Key[] keys, long[] readMillis) implements Writes.Write {
    private static Renew decode(Decoder in) {
      int count = in.count();
      Renew renew = new Renew(new Key[count], new long[count]);
      for (int i = 0; i < count; i++) {
        renew.keys[i] = in.key();
        renew.readMillis[i] = in.number();
      }
      return renew;
    }

    @Override
    public @Nullable Value run(Context context) {
      List<Key> all = Arrays.asList(keys);
      for (int i = 0; i < keys.length; i++) {
        if (keys.length >= Prefetch.FEWEST_KEYS) {
          context.foresee(all, i, key -> key);
        }
        context.edit().renew(keys[i], readMillis[i]);
      }
      return null;
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.RENEW).number(keys.length);
      for (int i = 0; i < keys.length; i++) {
        out.key(keys[i]).number(readMillis[i]);
      }
    }
  }

  /** Removes some of what has expired. It gives its time if nothing is left, and else null. */
  public record SweepExpired() implements Writes.Write {
    /** Few enough that the writes which wait behind a sweep hardly notice it. */
    private static final int STEPS = 256;

    @Override
    public @Nullable Value run(Context context) {
      boolean isUserSpaceDone = Sweep.expired(context, Key.root(), STEPS);
      return Sweep.expired(context, Packed.systemRoot(), STEPS) && isUserSpaceDone
          ? Value.of(context.nowMillis())
          : null;
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.SWEEP);
    }
  }
}
