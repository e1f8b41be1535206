package dev.loam.internal.commands.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.internal.machine.Machine;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.codec.Encoder;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PrintableCharactersTest {
  /** Unicode 15 added this emoji, so JDK 17 does not know it. */
  private static final int NEW = 0x1FAE8;

  private static final String AS_IT_IS = "['" + Character.toString(NEW) + "']";
  private static final String ESCAPED = "['\\U0001fae8']";

  private static void remove(String item, RulesVersion rules) {
    Machine machine = new Machine(Tree.empty(), new Encoder(), rules);
    machine.run(Query.parse(List.of("l", "--set", "[[\"\\ud83e\\udee8\"],\"x\"]")), 1);
    machine.run(Query.parse(List.of("l", "-", item)), 1);
  }

  @Test
  void anItemIsRemovedByTheSameWordsOnEveryJdk() {
    remove(AS_IT_IS, RulesVersion.CURRENT);

    assertThatThrownBy(() -> remove(ESCAPED, RulesVersion.CURRENT))
        .hasMessageContaining("it is not there");
  }

  @Test
  void anEntryOfTheFirstReleaseStillGoesByTheJdk() {
    boolean isKnown = Character.isDefined(NEW);

    remove(isKnown ? AS_IT_IS : ESCAPED, RulesVersion.V1);

    assertThatThrownBy(() -> remove(isKnown ? ESCAPED : AS_IT_IS, RulesVersion.V1))
        .hasMessageContaining("it is not there");
  }

  @Test
  void theTableAgreesWithTheJdkOnEveryCharacterThatItKnows() {
    Set<Byte> escaped =
        Set.of(
            Character.CONTROL,
            Character.FORMAT,
            Character.SURROGATE,
            Character.PRIVATE_USE,
            Character.SPACE_SEPARATOR,
            Character.LINE_SEPARATOR,
            Character.PARAGRAPH_SEPARATOR);

    assertThat(
            IntStream.rangeClosed('!', Character.MAX_CODE_POINT)
                .filter(Character::isDefined)
                .filter(
                    c ->
                        PrintableCharacters.contain(c)
                            == escaped.contains((byte) Character.getType(c)))
                .boxed())
        .isEmpty();
    assertThat(PrintableCharacters.contain(0x378)).as("an unassigned one").isFalse();
  }
}
