package dev.loam.internal.machine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Deadline;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.value.Marks;
import dev.loam.internal.value.Packed;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The noise that a read adds to a fading node and all beneath it. Each letter or digit is swapped
 * for another with a chance of the node's age, as a fraction of its lifetime, cubed. The same node
 * at the same age gives the same noise, and a character that has gone stays gone as the node ages.
 *
 * @param chance the chance for each character, from 0 to 1
 * @param seed a hash of the node's key
 */
record Fading(double chance, long seed) {
  static Fading at(Key key, @Nullable Node[] trail, long nowMillis) {
    Fading fading = new Fading(0, 0);
    for (int level = 1; level <= key.size(); level++) {
      fading = fading.beneath(requireNonNull(trail[level]), nowMillis);
    }
    return fading;
  }

  Fading beneath(Node member, long nowMillis) {
    double own = 0;
    Deadline deadline = member.deadline;
    if (deadline != null && deadline.kind() == Deadline.Kind.FADING) {
      double age =
          1 - (double) (deadline.deadlineMillis() - nowMillis) / (double) deadline.spanMillis();
      own = age * age * age;
    }
    return new Fading(Math.max(chance, own), seed * 1_000_003 + Arrays.hashCode(member.name));
  }

  Value blur(Value value) {
    if (chance <= 0) {
      return value;
    } else if (value.type().isScalar()) {
      return Packed.scalar(value.type(), blur(value.type(), Packed.bytes(value)));
    }
    Value[] children = Packed.children(value).clone();
    for (int i = 0; i < children.length; i++) {
      children[i] = new Fading(chance, seed * 31 + i).blur(children[i]);
    }
    return Packed.withChildren(value, children);
  }

  byte[] blur(Value.Type type, byte[] stored) {
    if (chance <= 0 || (type != Value.Type.STRING && type != Value.Type.NUMBER)) {
      return stored;
    }
    int[] characters = new String(Marks.content(type, stored), UTF_8).codePoints().toArray();
    for (int i = 0; i < characters.length; i++) {
      int character = characters[i];
      if (type == Value.Type.NUMBER && Character.isLetter(character)) {
        break; // The exponent stays, and with it the order of magnitude.
      }
      double draw = SeededRandom.fraction(seed * 31 + i);
      if (draw < chance && Character.isLetterOrDigit(character)) {
        double pick = SeededRandom.fraction(Double.doubleToLongBits(draw));
        // Never 0, which a JSON number cannot start with.
        characters[i] =
            Character.isDigit(character) ? '1' + (int) (pick * 9) : 'a' + (int) (pick * 26);
      }
    }
    byte[] blurred = new String(characters, 0, characters.length).getBytes(UTF_8);
    return Marks.stored(blurred, Marks.reach(type, stored));
  }
}
