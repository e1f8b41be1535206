package dev.loam.internal.storage.tree;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Value;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IndexCheckTest {
  @ParameterizedTest
  @CsvSource({"PUT, a", "PUT, new", "DELETE, a"})
  void aChangeThatBypassesTheIndexIsFound(Change.Kind kind, String member) {
    Key key = Key.of("c");
    Draft draft = new Draft(Tree.empty());
    draft.begin(1);
    draft.apply(Change.of(Change.Kind.PUT, key, Value.parse("{\"a\": 1, \"b\": 2}")));
    Value definitions = Value.list(IndexDefinition.of(List.of("."), false).toValue());
    draft.apply(new Change(Change.Kind.INDEX, key, definitions, Long.MAX_VALUE, null));
    assertThat(TreeCheck.countNodes(draft.finish(), "it")).isEqualTo(3);

    draft.begin(2);
    draft.rewrite(Change.of(kind, key.child(member), Value.of(3)));
    assertThatThrownBy(() -> TreeCheck.countNodes(draft.finish(), "it"))
        .hasMessageContaining("the index on \".\" disagrees with its members");
  }
}
