package dev.loam.internal.commands.tree;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Policy;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LifetimeEdits;
import dev.loam.internal.machine.Policies;
import dev.loam.internal.machine.ReadCommand;
import dev.loam.internal.machine.Renewal;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.Sweep;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.storage.tree.Prefetch;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The commands on deadlines and policies. */
public final class Lifetimes {
  private Lifetimes() {}

  /** Gives a node another lifetime, counted from now, and gives whether there is such a node. */
  public record Expire(Key key, Lifetime lifetime)
      implements WriteCommand<Boolean>, Returns.OfBoolean {
    @Override
    public Boolean run(Context context) {
      return LifetimeEdits.setLifetime(context, key, lifetime);
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.EXPIRE.writeTo(out).key(key).lifetime(lifetime);
    }
  }

  /** Gives a key's policy, which is {@link Policy#NONE} if it has none. */
  public record GetPolicy(Key key) implements ReadCommand<Policy>, Returns.OfPolicy {
    @Override
    public Policy run(Context context) {
      return Policies.get(context, key);
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.GET_POLICY.writeTo(out).key(key);
    }
  }

  /** Sets a key's policy, and gives the one that it had. */
  public record SetPolicy(Key key, Policy policy)
      implements WriteCommand<Policy>, Returns.OfPolicy {
    @Override
    public Policy run(Context context) {
      Policy before = Policies.get(context, key);
      Policies.set(context, key, policy);
      return before;
    }

    @Override
    public List<Key> indexedKeys() {
      return policy.has(Policy.Group.INDEX) || policy.has(Policy.Group.UNIQUE)
          ? List.of(key)
          : List.of();
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.SET_POLICY.writeTo(out).key(key).value(policy.toValue());
    }
  }

  /**
   * Stores reads of idle nodes.
   *
   * @param encoded each key, and the time at which it was read. They are decoded a few at a time,
   *     so that many waiting renewals cost the collector nothing.
   */
  public record Renew(int count, byte[] encoded) implements WriteCommand<Void>, Returns.Nothing {
    public static Renew of(List<Renewal> renewals) {
      Encoder out = new Encoder();
      for (Renewal renewal : renewals) {
        out.key(renewal.key()).number(renewal.readMillis());
      }
      return new Renew(renewals.size(), out.toByteArray());
    }

    public static Renew decode(Decoder in) {
      int count = in.count();
      Encoder checked = new Encoder();
      for (int i = 0; i < count; i++) {
        checked.key(in.key()).number(in.number());
      }
      return new Renew(count, checked.toByteArray());
    }

    /** Returns a decoder of the keys and times. */
    public Decoder reads() {
      return Decoder.trusted(encoded, 0, encoded.length);
    }

    @Override
    public Void run(Context context) {
      List<Key> keys = new ArrayList<>();
      long[] readMillis = new long[Prefetch.KEYS];
      for (Decoder in = reads(); in.hasMore(); keys.clear()) {
        while (keys.size() < Prefetch.KEYS && in.hasMore()) {
          keys.add(in.key());
          readMillis[keys.size() - 1] = in.number();
        }
        if (keys.size() >= Prefetch.FEWEST_KEYS) {
          context.prefetch(keys, 0, key -> key);
        }
        for (int i = 0; i < keys.size(); i++) {
          LifetimeEdits.renew(context, keys.get(i), readMillis[i]);
        }
      }
      return null;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.RENEW_IDLE.writeTo(out).number(count).raw(encoded, 0, encoded.length);
    }
  }

  /** Removes some of what has expired. It gives its time if nothing is left. */
  public record SweepExpired() implements WriteCommand<Optional<Long>>, Returns.OfOptionalLong {
    /** Few enough that the writes which wait behind a sweep hardly notice it. */
    private static final int STEPS = 256;

    @Override
    public Optional<Long> run(Context context) {
      context.suggestAuthor(Context.NOBODY);
      boolean isUserSpaceDone = Sweep.expired(context, Key.root(), STEPS);
      return Sweep.expired(context, Packed.systemRoot(), STEPS) && isUserSpaceDone
          ? Optional.of(context.nowMillis())
          : Optional.empty();
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.SWEEP.writeTo(out);
    }
  }
}
