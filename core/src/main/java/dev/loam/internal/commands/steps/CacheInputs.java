package dev.loam.internal.commands.steps;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.StepNotes;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The parts of a cached result's variant, by which a miss can be explained. Each has a fingerprint
 * of only 16 bits, because variables hold secrets.
 *
 * @param fingerprints by the part's name, such as {@code $PATH}
 */
public record CacheInputs(Map<String, Integer> fingerprints) {
  public static final CacheInputs NONE = new CacheInputs(Map.of());

  private static final int MAX_PARTS = 1_000;
  private static final int MAX_NAME_LENGTH = 256;
  private static final String NOTE = "inputs";

  /** Returns the fingerprints of some parts. What is past the bounds goes unexplained. */
  public static CacheInputs of(Map<String, String> parts) {
    Map<String, Integer> fingerprints = new TreeMap<>();
    for (Map.Entry<String, String> part : parts.entrySet()) {
      if (fingerprints.size() < MAX_PARTS && part.getKey().length() <= MAX_NAME_LENGTH) {
        String hash = StepRequest.variantOf(part.getKey() + "=" + part.getValue());
        fingerprints.put(part.getKey(), Integer.parseInt(hash, 0, 4, 16));
      }
    }
    return new CacheInputs(fingerprints);
  }

  boolean isEmpty() {
    return fingerprints.isEmpty();
  }

  /** Returns the inputs of the result that a key has stored last. */
  static CacheInputs lastStored(Context context, Key key) {
    LiveNode note = context.inspect(StepNotes.recordKey(key, NOTE));
    return note == null ? NONE : decode(Decoder.of(note.bytes()));
  }

  void store(Context context, Key key) {
    if (isEmpty()) {
      context.edit().delete(StepNotes.recordKey(key, NOTE));
    } else {
      Value note = Value.of(encode(new Encoder()).toByteArray());
      context.edit().put(StepNotes.recordKey(key, NOTE), note, null);
    }
  }

  /** Returns the names of the parts that differ, or that only one side has. */
  List<String> differences(CacheInputs other) {
    Set<String> all = new TreeSet<>(fingerprints.keySet());
    all.addAll(other.fingerprints.keySet());
    List<String> differing = new ArrayList<>();
    for (String name : all) {
      if (!fingerprints.getOrDefault(name, -1).equals(other.fingerprints.get(name))) {
        differing.add(name);
      }
    }
    return differing;
  }

  public static CacheInputs decode(Decoder in) {
    int count = in.count();
    in.require(count <= MAX_PARTS);
    Map<String, Integer> fingerprints = new TreeMap<>();
    for (int i = 0; i < count; i++) {
      String name = in.text();
      in.require(name.length() <= MAX_NAME_LENGTH);
      fingerprints.put(name, (int) in.number() & 0xFFFF);
    }
    return new CacheInputs(fingerprints);
  }

  Encoder encode(Encoder out) {
    out.number(fingerprints.size());
    for (Map.Entry<String, Integer> part : fingerprints.entrySet()) {
      out.text(part.getKey()).number(part.getValue());
    }
    return out;
  }
}
