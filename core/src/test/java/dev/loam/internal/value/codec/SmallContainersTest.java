package dev.loam.internal.value.codec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Value;
import dev.loam.internal.value.Packed;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SmallContainersTest {
  private static final List<Value> SCALARS =
      Value.parse("[null, true, 1.10, \"\", \"é\", \"text\", \"" + "x".repeat(300) + "\"]")
          .asList();

  @Test
  void aValueThatStaysEncodedCannotBeToldFromTheDecodedOne() {
    Random random = new Random(5);
    int encodedCount = 0;
    for (int round = 0; round < 2000; round++) {
      Value plain = anyValue(random, 3);
      Encoder expected = new Encoder().value(plain);
      Value lazy = Decoder.lazy(expected.array(), expected.size()).value();
      encodedCount += Packed.encodedCount(lazy) > 0 ? 1 : 0;
      Encoder again = new Encoder().value(lazy);
      assertThat(again.toByteArray()).isEqualTo(expected.toByteArray());
      assertThat(again.valueCount()).isEqualTo(expected.valueCount());
      assertThat(factsOf(lazy)).isEqualTo(factsOf(plain));
      assertThat(lazy).isEqualTo(plain).hasSameHashCodeAs(plain).hasToString(plain.toJson());
    }
    assertThat(encodedCount).isBetween(200, 1800);
  }

  private static List<Object> factsOf(Value value) {
    return List.of(
        Packed.size(value),
        Packed.depth(value),
        Packed.hasMarkable(value),
        Packed.bytes(value).length,
        Packed.valueCount(value));
  }

  private static Value anyValue(Random random, int depth) {
    if (depth == 0 || random.nextInt(3) == 0) {
      return random.nextInt(50) == 0
          ? Value.of("!plain")
          : SCALARS.get(random.nextInt(SCALARS.size()));
    }
    Map<String, Value> members = new HashMap<>();
    for (int left = random.nextInt(depth == 1 && random.nextInt(20) == 0 ? 140 : 5);
        left > 0;
        left--) {
      members.put("n" + left, anyValue(random, depth - 1));
    }
    return random.nextBoolean()
        ? Value.object(members)
        : Value.list(new ArrayList<>(members.values()));
  }
}
