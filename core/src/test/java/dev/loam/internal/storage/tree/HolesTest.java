package dev.loam.internal.storage.tree;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.IfExists;
import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.commands.tree.Lists;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Relocate;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.Machine;
import dev.loam.internal.machine.SubtreeEditor;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A list with holes of every length, beside an {@code ArrayList}. */
class HolesTest {
  private static final Key LIST = Key.of("l");

  private final Machine machine = new Machine(Tree.empty(), new Encoder());
  private final List<Value> model = new ArrayList<>();

  private <R> R run(Command<R> command) {
    return machine.run(command, 1);
  }

  private static Key item(long index) {
    return LIST.child(Long.toString(index));
  }

  private void push(Editor.End end, int count, Random random) {
    List<Value> items = random.longs(count).mapToObj(Value::of).toList();
    run(new Lists.Push(LIST, end, Value.list(items), null));
    model.addAll(end == Editor.End.FRONT ? 0 : model.size(), items);
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 200, 3_000})
  void everyPositionHoldsWhatTheModelHas(int scale) {
    Random random = new Random(scale);
    for (int round = 0; round < 60; round++) {
      push(
          random.nextBoolean() ? Editor.End.FRONT : Editor.End.BACK,
          1 + random.nextInt(scale),
          random);
      // Runs of holes beside an end are the ones that it has to skip.
      int[] starts = {1, random.nextInt(model.size()), -2};
      int start = starts[random.nextInt(3)];
      for (int left = random.nextInt(scale); left > 0 && model.size() > Math.abs(start); left--) {
        assertThat(run(new Writes.Delete(item(start)))).isTrue();
        model.remove(Math.floorMod(start, model.size()));
      }
      for (int left = random.nextInt(3); left > 0 && !model.isEmpty(); left--) {
        Editor.End end = random.nextBoolean() ? Editor.End.FRONT : Editor.End.BACK;
        assertThat(run(new Lists.Take(LIST, end)))
            .contains(model.remove(end == Editor.End.FRONT ? 0 : model.size() - 1));
      }
      if (random.nextInt(8) == 0) {
        int dropped = random.nextInt(model.size() + 1);
        assertThat(run(new Lists.Trim(LIST, model.size() - dropped))).isEqualTo(dropped);
        model.subList(0, dropped).clear();
      }
      Branch list = (Branch) new Draft(machine.tree()).trail(LIST)[1];
      for (int i = 0; i < 50 && !model.isEmpty(); i++) {
        int position = random.nextInt(model.size());
        assertThat(run(new Reads.Get(item(position)))).contains(model.get(position));
        Draft draft = new Draft(machine.tree());
        assertThat(Holes.positionOf(draft, list, Holes.indexAt(draft, list, position)))
            .isEqualTo(position);
      }
    }
    assertThat(run(new Reads.Get(LIST))).contains(Value.list(model));
    TreeCheck.countNodes(machine.tree(), "the test");
  }

  @Test
  void theCountsGoWithTheLastHole() {
    push(Editor.End.BACK, 5_000, new Random(0));
    for (int i = 0; i < 4_000; i++) {
      run(new Writes.Delete(item(1)));
    }
    run(new Lists.Take(LIST, Editor.End.FRONT));
    Tree tree = machine.tree();
    Member.Cursor members = tree.members((Branch) new Draft(tree).trail(LIST)[1], new byte[] {-1});
    assertThat(members.next()).isNull();
  }

  @Test
  void aMoveWritesTheSameAtAnySize() {
    long[] bytes = new long[2];
    for (int i = 0; i < 2; i++) {
      push(Editor.End.BACK, i == 0 ? 5_000 : 50_000, new Random(0));
      long before = machine.tree().freshBytes();
      run(new Relocate(SubtreeEditor.Mode.MOVE, LIST, Key.of("to" + i, "deeper"), IfExists.REFUSE));
      bytes[i] = machine.tree().freshBytes() - before;
    }
    assertThat(bytes[1]).isLessThan(1_000).isLessThan(2 * bytes[0]);
  }
}
