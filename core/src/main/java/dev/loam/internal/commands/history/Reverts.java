package dev.loam.internal.commands.history;

import dev.loam.Event;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.When;
import dev.loam.internal.commands.steps.ManagedNodes;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Retention;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.Reversion;
import dev.loam.internal.machine.StepNotes;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.value.codec.Encoder;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The commands that take a key back to its past, or part with that. */
public final class Reverts {
  private Reverts() {}

  /** Starts the plan of a revert or an undo, which leaves steps and leases alone. */
  public static Reversion of(Context context, Key key) {
    return new Reversion(context, key, new ManagedNodes());
  }

  /** Makes a key what it was at a point, and gives the store's revision. */
  public record Revert(Key key, When when) implements WriteCommand<Long>, Returns.OfLong {
    @Override
    public Long run(Context context) {
      Reversion reversion = of(context, key);
      reversion.planRevert(when);
      reversion.apply();
      return context.revision();
    }

    @Override
    public Key likelyKey() {
      return key;
    }

    @Override
    public void encode(Encoder out) {
      Whens.encode(when, CommandCode.REVERT.writeTo(out).key(key));
    }
  }

  /** Reverts a key to before the last commit that has changed it, and gives that commit, if any. */
  public record Undo(Key key) implements WriteCommand<Optional<Event>> {
    @Override
    public Optional<Event> run(Context context) {
      Reversion reversion = of(context, key);
      Reversion.Undone undone = reversion.planUndo();
      if (undone == null) {
        return Optional.empty();
      }
      reversion.apply();
      return Optional.of(undone.event());
    }

    @Override
    public Key likelyKey() {
      return key;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.UNDO.writeTo(out).key(key);
    }

    @Override
    public @Nullable Value encodeResult(Optional<Event> result) {
      return result.isPresent() ? result.get().toValue() : null;
    }

    @Override
    public Optional<Event> decodeResult(@Nullable Value encoded) {
      return encoded == null ? Optional.empty() : Optional.of(EventValues.read(encoded));
    }
  }

  /** Returns the refusal of an undo that has found nothing. */
  public static LoamException nothingToUndo(Key key) {
    return LoamException.invalid(
        "there is nothing to undo: the history that is kept has no further change of " + key);
  }

  /**
   * Ends a subtree's history, and returns whether the caller has a limited token. Only a backend's
   * {@code forget} also takes the history out of the files.
   */
  public record Forget(Key key) implements WriteCommand<Boolean>, Returns.OfBoolean {
    @Override
    public Boolean run(Context context) {
      Retention.forget(context, key);
      StepNotes.forgetRuns(context, key);
      return !context.access().equals(Access.FULL);
    }

    @Override
    public Key likelyKey() {
      return key;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.FORGET.writeTo(out).key(key);
    }
  }
}
