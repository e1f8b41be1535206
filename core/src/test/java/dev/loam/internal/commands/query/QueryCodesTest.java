package dev.loam.internal.commands.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.Commands;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.codec.Decoder;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Pins the bytes that the wire and Raft's log hold for each operator and option. */
class QueryCodesTest {
  private static final HexFormat HEX = HexFormat.of();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a                      | 050000000101610000000001
          a = x                  | 050000000101610001010301780001
          a = !x                 | 05000000010161000101030221780001
          a = -- !x              | 0500008080808004010161000101030221780001
          a + x                  | 0500000001016100020105010301780001
          a - x                  | 0500000001016100030105010301780001
          a @ x                  | 050000000101610004010301780001
          a --keys               | 050000000101610005000001
          a --edit               | 050000000101610006000001
          a --set 1              | 050000000101610007010201310001
          a --del                | 050000000101610008000001
          a --pop                | 050000000101610009000001
          a --get                | 05000000010161000a000001
          a --incr               | 05000000010161000b010201310001
          a --stat               | 05000000010161000c000001
          a --tree               | 05000000010161000d000001
          a --expire 1s          | 05000000010161000e000101e80701
          a --policy             | 05000000010161000f000001
          a --export json        | 050000000101610010000001
          a --find               | 05000000010161001401050203000414010161000000ffffffffffffffff7f00000000000001
          a --append 1           | 0500000001016100020105010201310001
          a --shift              | 05000000010161001f000001
          a --trim 1             | 050000000101610020010201310001
          a --move b             | 0500000001016100210105010301620001
          a --copy b             | 0500000001016100220105010301620001
          a --exists             | 050000000101610023000001
          a --slice 1 2          | 0500000001016100240105020201310201320001
          --default x a          | 0500008080040101610000010301780001
          a --put                | 0500000001016100010103000001
          -c a                   | 050000010101610000000001
          -s a                   | 050000020101610000000001
          -t a                   | 050000040101610000000001
          --json a               | 050000080101610000000001
          -0 a                   | 050000100101610000000001
          -r a                   | 050000200101610000000001
          --ttl 1s a = x         | 050000400101610001010301780101e80701
          --idle 1s a = x        | 05000080010101610001010301780102e80701
          --if-revision 7 a = x  | 0500008002010161000101030178000e
          --if-absent a = x      | 05000080040101610001010301780000
          --stdin a +            | 050000800801016100020105000001
          --stale a              | 05000080100101610000000001
          --store d a            | 05000080200101610000000001
          --server u a           | 05000080400101610000000001
          --token-file f a       | 0500008080010101610000000001
          --ca-file f a          | 0500008080020101610000000001
          """)
  void aLineKeepsItsBytes(String words, String hex) throws IOException {
    QueryLine line = QueryLine.parse(List.of(words.split(" ", -1)));
    assertEncodedAs(hex, Query.of(line, line.values(InputStream.nullInputStream())));
  }

  @Test
  void soDoTheWritesThatHaveNoWord() {
    assertEncodedAs(
        "05000008010161001201030178000e", Query.revise(Key.of("a"), Value.of("x"), 7).guarded());
    assertEncodedAs(
        "050000080101610013010301780001", Query.merge(Key.of("a"), Value.of("x")).guarded());
  }

  @Test
  void noCodeIsUsedTwice() {
    assertThat(Operator.values()).extracting(operator -> operator.code).doesNotHaveDuplicates();
    assertThat(Option.values())
        .extracting(Option::bit)
        .doesNotHaveDuplicates()
        .allMatch(bit -> bit > 0);
  }

  /** These are --put, an unknown code, and =, + and --expire without what they need. */
  @ParameterizedTest
  @ValueSource(strings = {"11010301780001", "ff000001", "01000001", "02010301780001", "0e000001"})
  void whatNoLineGivesIsNotDecoded(String fromOperatorOn) {
    assertThatThrownBy(() -> decode("0500000001016100" + fromOperatorOn))
        .isInstanceOf(LoamException.class);
  }

  private static void assertEncodedAs(String hex, Command<?> query) {
    assertThat(HEX.formatHex(Commands.encode(query))).isEqualTo(hex);
    assertThat(HEX.formatHex(Commands.encode(decode(hex)))).isEqualTo(hex);
  }

  private static Command<?> decode(String hex) {
    return Commands.decode(Decoder.of(HEX.parseHex(hex)));
  }
}
