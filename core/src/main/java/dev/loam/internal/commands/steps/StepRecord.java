package dev.loam.internal.commands.steps;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.loam.Durations;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LifetimeEdits;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.machine.StepNotes;
import dev.loam.internal.value.Timestamps;
import dev.loam.internal.value.codec.JsonLiterals;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * The object at a step's key, which people read and which is also all that the step remembers.
 * Members that are not the record's own, such as steps nested beneath it, are left alone.
 */
final class StepRecord {
  static final String VERB = StepNotes.VERB;
  static final String STATE = "state";
  static final String STARTED = "started";
  static final String TOOK = "took";
  static final String EXIT = "exit";
  static final String RUN = "run";
  static final String FENCE = "fence";
  static final String ATTEMPT = "attempt";
  static final String VARIANT = "variant";

  /** When the last successful run started. */
  static final String SUCCEEDED = "succeeded";

  /** What the next run is counted from, where that is not the last success: see {@link Cadence}. */
  static final String SINCE = "since";

  static final String NEXT = "next";
  static final String SCHEDULE = "schedule";
  static final String ZONE = "tz";

  /** The state of a run that has not ended: it is running, or its holder has died. */
  static final String UNFINISHED = "unfinished";

  /** The state of a schedule whose first time has not come. */
  static final String IDLE = "idle";

  static final String RESULT = "result";

  /**
   * Who runs the step. It expires with the lease, so a crashed step does not look busy for ever.
   */
  static final String RUNNING = "running";

  /** A cache's results by variant, each with a lifetime of its own. */
  static final String RESULTS = "results";

  private static final String[] FIELDS = {
    VERB, STATE, STARTED, TOOK, EXIT, RUN, FENCE, ATTEMPT, VARIANT, SUCCEEDED, RESULT, RUNNING
  };

  /** The further fields of a step that recurs. They give way to a nested step of the same name. */
  private static final String[] CADENCE_FIELDS = {SINCE, NEXT, SCHEDULE, ZONE};

  private final Context context;
  private final Key key;

  /** Valid only until the next edit. */
  private final @Nullable LiveNode node;

  /** The node's members, if they have all been read; each look-up would read through them again. */
  private final @Nullable Map<String, LiveNode> members;

  StepRecord(Context context, Key key) {
    this(context, key, context.inspect(key), null);
  }

  StepRecord(
      Context context, Key key, @Nullable LiveNode node, @Nullable Map<String, LiveNode> members) {
    this.context = context;
    this.key = key;
    this.node = node;
    this.members = members;
  }

  /** Returns whether a record's member holds what its runs have produced. */
  static boolean holdsResults(String name) {
    return name.equals(RESULT) || name.equals(RESULTS);
  }

  /** Returns the verb whose record this is, or null if the key holds none. */
  @Nullable Verb verb() {
    return node == null ? null : verbOf(node, members);
  }

  /** Returns whether a record can be written without harm to anything else. */
  boolean isWritable() {
    if (node == null) {
      return context.obstacle(key) == null;
    }
    return (verbOf(node) != null || holdsOnlySteps(node)) && nestedStepInTheWay(node) == null;
  }

  /** Returns the refusal of a key that is not {@linkplain #isWritable writable}. */
  LoamException unfit(Verb verb) {
    Key held = node == null ? requireNonNull(context.obstacle(key)) : key;
    String field = node == null ? null : nestedStepInTheWay(node);
    return unfit(verb, (field == null ? held : key.child(field)) + " holds other data");
  }

  /** Returns the refusal of this key for a verb, for the given reason. */
  LoamException unfit(Verb verb, String reason) {
    return new LoamException(
        LoamException.Kind.WRONG_TYPE,
        "cannot use "
            + key
            + " for "
            + verb.label()
            + ": "
            + reason
            + "; use another key, or delete that first");
  }

  @Nullable LiveNode field(String name) {
    return node == null ? null : member(node, members, name);
  }

  /** Returns a field's text, which is empty if there is none. */
  String text(String name) {
    return text(field(name));
  }

  /** Returns a field's count, which is 0 if somebody has made it something else. */
  long count(String name) {
    byte[] digits = text(name).getBytes(UTF_8);
    boolean isCount = digits.length > 0 && digits.length < 19;
    return isCount && JsonLiterals.digits(digits) == digits.length ? Long.parseLong(text(name)) : 0;
  }

  /** Returns the fields that describe the last run. */
  Map<String, Value> lastRun() {
    Map<String, Value> fields = new HashMap<>();
    for (String name : List.of(STATE, STARTED, TOOK, EXIT, RUN, FENCE, ATTEMPT)) {
      LiveNode field = field(name);
      if (field != null) {
        fields.put(name, field.value());
      }
    }
    return fields;
  }

  Optional<Instant> time(String name) {
    long millis = Timestamps.parse(text(name));
    return millis == Timestamps.LONG_AGO
        ? Optional.empty()
        : Optional.of(Instant.ofEpochMilli(millis));
  }

  Optional<Duration> took() {
    String text = text(TOOK);
    try {
      return text.isEmpty() ? Optional.empty() : Optional.of(Durations.parse(text));
    } catch (LoamException editedByHand) {
      return Optional.empty();
    }
  }

  static OptionalInt exitStatus(String text) {
    try {
      return text.isEmpty() ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(text));
    } catch (NumberFormatException notAStatus) {
      return OptionalInt.empty();
    }
  }

  /** Replaces the record's own fields with those of a step of this verb. */
  void write(Verb verb, Map<String, Value> fields) {
    List<String> names = ownNames(verb);
    List<String> present = new ArrayList<>();
    for (String name : names) {
      if (field(name) != null) {
        present.add(name);
      }
    }
    if (node != null && node.size() != present.size()) {
      for (String name : names) {
        Value value = fields.get(name);
        if (value != null) {
          context.edit().put(key.child(name), value, Lifetime.sticky());
        } else if (present.contains(name)) {
          context.edit().delete(key.child(name));
        }
      }
    } else if (hasOnlyTheMarkersDeadline()) {
      LifetimeEdits.updateOverHousekeeping(context, key, Value.object(fields));
    } else {
      context.edit().update(key, Value.object(fields), null);
    }
  }

  private List<String> ownNames(Verb verb) {
    List<String> names = new ArrayList<>(Arrays.asList(FIELDS));
    if (verb.recurs() && context.rules() != RulesVersion.V1) {
      for (String name : CADENCE_FIELDS) {
        LiveNode field = field(name);
        if (field == null || field.type().isScalar()) {
          names.add(name);
        }
      }
    }
    return names;
  }

  private boolean hasOnlyTheMarkersDeadline() {
    LiveNode marker = field(RUNNING);
    return marker != null
        && marker.isHousekeeping()
        && requireNonNull(node).deadlinesBeneath() == 1;
  }

  private static boolean holdsOnlySteps(LiveNode node) {
    if (node.type() != Value.Type.OBJECT) {
      return false;
    }
    for (LiveNode.Walk walk = node.children(); walk.next(); ) {
      LiveNode member = walk.member();
      if (verbOf(member) == null && (member.isEmpty() || !holdsOnlySteps(member))) {
        return false;
      }
    }
    return true;
  }

  private static @Nullable String nestedStepInTheWay(LiveNode node) {
    for (String name : FIELDS) {
      LiveNode field = member(node, null, name);
      boolean isOwnResult =
          name.equals(RESULT) && text(member(node, null, STATE)).equals(RunEnding.DONE.label());
      if (field != null && field.type() == Value.Type.OBJECT && !isOwnResult) {
        return name;
      }
    }
    return null;
  }

  static @Nullable Verb verbOf(LiveNode node) {
    return verbOf(node, null);
  }

  private static @Nullable Verb verbOf(LiveNode node, @Nullable Map<String, LiveNode> members) {
    Verb verb = Verb.labelled(text(member(node, members, VERB)));
    if (verb == null || member(node, members, STATE) == null) {
      return null;
    }
    boolean isRecord =
        verb == Verb.SCHEDULE
            ? member(node, members, SCHEDULE) != null
            : member(node, members, RUN) != null && member(node, members, FENCE) != null;
    return isRecord ? verb : null;
  }

  private static String text(@Nullable LiveNode field) {
    return field == null || !field.type().isScalar() ? "" : new String(field.bytes(), UTF_8);
  }

  private static @Nullable LiveNode member(
      LiveNode node, @Nullable Map<String, LiveNode> members, String name) {
    return members != null ? members.get(name) : node.member(name.getBytes(UTF_8));
  }
}
