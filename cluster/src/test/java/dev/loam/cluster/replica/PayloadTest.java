package dev.loam.cluster.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.Commands;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.engine.CommitBatch;
import dev.loam.internal.engine.History;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.storage.tree.Tree;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class PayloadTest {
  private final List<Object> outcomes = new ArrayList<>();

  private static byte[] increment(Key key) {
    return Commands.encode(new Writes.Increment(key, Value.of(1), null));
  }

  private Tree run(List<byte[]> commands) {
    Payload payload = new Payload(Payload.of(commands), RulesVersion.CURRENT);
    Tree tree = payload.run(Tree.empty(), 0, 1, new CommitBatch(), new History(null));
    for (int i = 0; i < commands.size(); i++) {
      payload.answer(i, (result, failure) -> outcomes.add(failure == null ? result : failure));
    }
    return tree;
  }

  @Test
  void aCommandThatNoNodeCanReadFailsAlone() {
    Key key = Key.of("a");

    Tree tree = run(List.of(increment(key), new byte[] {-1, 99}, increment(key), new byte[0]));

    assertThat(outcomes).startsWith(Value.of(1)).element(2).isEqualTo(Value.of(2));
    // The empty one meets a bug. It would meet that on every node, so no client is told to try
    // again.
    assertThat(List.of(outcomes.get(3), outcomes.get(1)))
        .extracting(failure -> ((LoamException) failure).kind())
        .containsExactly(LoamException.Kind.INTERNAL, LoamException.Kind.INVALID);
    assertThat(tree.revision()).isEqualTo(2);
  }

  @Test
  void commitsOfSeveralFramesAreEachMadeOnce() {
    Key key = Key.of("k".repeat(200));

    Tree tree = run(Collections.nCopies(12_000, increment(key)));

    assertThat(outcomes).hasSize(12_000).endsWith(Value.of(12_000));
    assertThat(new Reads.Get(key).run(Context.reading(tree, 1))).contains(Value.of(12_000));
  }
}
