package dev.loam.internal.machine;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.value.Packed;

/**
 * System records that describe a step or a queue, such as its past runs. Unlike {@link Dependents},
 * they also go when a key without a deadline is deleted, or comes to hold something else.
 */
public final class StepNotes {
  private static final String AREA = "step-notes";
  private static final byte[] AREA_NAME = AREA.getBytes(US_ASCII);

  /** Every step's record has this member. */
  public static final String VERB = "verb";

  /** The name of the note that has a key's past runs. */
  public static final String RUNS = "runs";

  private StepNotes() {}

  /** Removes the runs of the steps at and beneath a key, with the output that they have kept. */
  public static void forgetRuns(Context context, Key key) {
    LiveNode notes = context.find(SystemKeys.mirror(AREA, key));
    if (notes == null) {
      return;
    }
    context.edit().mayBeLong();
    for (byte[] name : notes.names()) {
      byte[] member = SystemKeys.unmirrored(name);
      if (member == null) {
        context.edit().delete(recordKey(key, RUNS));
      } else {
        forgetRuns(context, Packed.child(key, member));
      }
    }
  }

  /** Returns the key of a note. It counts only while its step's key exists. */
  public static Key recordKey(Key step, String name) {
    return SystemKeys.recordOf(AREA, step).child(name);
  }

  /** Removes the notes that a change ends, just before the change is applied. */
  static void prepareFor(Context context, Change change) {
    Key key = change.key();
    boolean isPut = change.kind() == Change.Kind.PUT;
    if (Packed.isSystem(key)
        || !(change.kind().replaces() || change.kind().isRemoval())
        || !(context.draft.node(key) instanceof Branch old)
        || !Dependents.existAtOrBeneath(context, AREA_NAME, key)) {
      return;
    }
    context.edit().mayBeLong();
    if (isPut && !endsDeadline(old, change)) {
      keepWhatRemains(context, key, change.value());
    } else {
      context.edit().delete(SystemKeys.mirror(AREA, key));
    }
  }

  private static boolean endsDeadline(Branch old, Change put) {
    return (old.expiringBeneath > 0 && !put.replacesOnlyHousekeeping())
        || (old.deadline != null && !Dependents.continues(old.deadline, put.deadline()));
  }

  /** Keeps the notes of the keys that hold a step or a list in the new value too. */
  private static void keepWhatRemains(Context context, Key key, Value value) {
    Key mirror = SystemKeys.mirror(AREA, key);
    LiveNode notes = context.find(mirror);
    if (notes == null) {
      return;
    } else if (value.type() != Value.Type.LIST && Packed.children(value).length == 0) {
      context.edit().delete(mirror);
      return;
    }
    for (byte[] name : notes.names()) {
      byte[] member = SystemKeys.unmirrored(name);
      if (member != null) {
        Value part = value.get(new String(member, UTF_8)).orElse(Value.NULL);
        keepWhatRemains(context, Packed.child(key, member), part);
      } else if (value.type() != Value.Type.LIST && value.get(VERB).isEmpty()) {
        context.edit().delete(Packed.child(mirror, name));
      }
    }
  }
}
