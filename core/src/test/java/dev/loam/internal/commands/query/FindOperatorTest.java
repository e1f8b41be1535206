package dev.loam.internal.commands.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.LoamException;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.value.Limits;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FindOperatorTest {
  private final QueryRunner runner = new QueryRunner();

  @BeforeEach
  void stock() {
    runner.loam(
        "p",
        "--set",
        """
        {"a": {"n": 8, "tags": ["x", "y"], "owner": {"city": "Åre"}},
         "b": {"n": "8", "tags": ["y"], "dot.ted": 1},
         "c": {"n": 8.0, "tags": []},
         "d": {"n": 10, "s": "a=b"},
         "e": {"n": "abc", "s": null},
         "f": {"n": [8]},
         "g": 7,
         "h": {"n": -2e3, "s": "007"}}
        """);
    runner.loam("l", "--set", "[{\"n\":3},{\"n\":1},\"gone\",{\"n\":2},5]");
    runner.loam("l", "-", "gone");
  }

  private String run(String words) {
    return runner.loam(words.split(" ", -1));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          p --find                                  | abcdefgh
          p --find --where n=8                      | abf
          p --find --where n!=8                     | cdegh
          p --find --where n<=8                     | abch
          p --find --where n>8                      | d
          p --find --where n>a                      | e
          p --find --where n>=-2000 --where n<8     | h
          p --find --where s=a=b                    | d
          p --find --where s=null                   | e
          p --find --where s<1                      | ''
          p --find --where s                        | deh
          p --find --where !n                       | g
          p --find --where tags=y                   | ab
          p --find --where tags.0=y                 | b
          p --find --where tags.-1=y                | ab
          p --find --where owner.city~?r[a-e]       | a
          p --find --where n~[!8]*                  | deh
          p --find --where dot\\.ted                | b
          p --find --where .=7                      | g
          p --find --where :name>f                  | gh
          p --find --where :modified>2018-02-11     | abcdefgh
          p --find --where :expires                 | ''
          p --find --sort n                         | habcdefg
          p --find --sort n --reverse               | edcbahgf
          p --find --sort n --after b --before f    | cde
          p --find --sort n --reverse --after a     | hgf
          p --find --sort :bytes --limit 1          | g
          p --find --reverse --after c              | ba
          p --find --after bb --before=e            | cd
          p --find --prefix c                       | c
          p --find --limit 0                        | ''
          l --find --sort n                         | 1203
          l --find --reverse --where n              | 210
          l --find --after 1                        | 23
          l --find --reverse --after -1 --limit 2   | 21
          p a tags --find --where .=y               | 1
          missing --find                            | ''
          """)
  void theseMembersMatch(String words, String names) {
    assertThat(run(words).lines().map(line -> line.substring(0, 1)).collect(Collectors.joining()))
        .isEqualTo(names);
    assertThat(run(words + " --count")).isEqualTo(names.length() + "\n");
  }

  @Test
  void aLineHasTheNameAndThenTheValueOrTheFields() {
    runner.loam(
        "t", "--set", "{\"a\\tb\": \"x\\ny\\\\\", \"o\": {\"k\": [\"\\t\"]}, \"r\": \"!t\"}");
    assertThat(run("t --find")).isEqualTo("a\\tb\tx\\ny\\\\\no\t{\"k\":[\"\\t\"]}\nr\t!t\n");
    assertThat(run("p --find --limit 2 --fields owner.city,tags,n"))
        .isEqualTo("a\tÅre\t[\"x\",\"y\"]\t8\nb\t\t[\"y\"]\t8\n");
    assertThat(run("--json p --find --limit 2 --fields owner.city,n"))
        .isEqualTo(
            "[{\"name\":\"a\",\"value\":{\"n\":8,\"owner.city\":\"Åre\"}},"
                + "{\"name\":\"b\",\"value\":{\"n\":\"8\"}}]\n");
    assertThat(run("--json missing --find")).isEqualTo("[]\n");
  }

  @Test
  void whatHasExpiredDoesNotMatchAndNothingIsRenewed() {
    run("--idle 1s s a n = 1");
    run("--ttl 1h s b n = 1");
    run("s c n = 1");
    run("--ttl 1s s c m = 1");
    runner.nowMillis += 999;
    assertThat(run("s --find --where n=1 --count")).isEqualTo("3\n");
    runner.nowMillis += 1;
    assertThat(run("s --find --where !m --fields n")).isEqualTo("b\t1\nc\t1\n");
  }

  @Test
  void whatDoesNotFitOnePassOfAServersSortIsFoundByTheNext() {
    String start = "x".repeat(4 << 20);
    for (int i = 0; i < 10; i++) {
      runner.loam("big", Integer.toString(i), "=", start + i * 7 % 10);
    }
    Query sort = (Query) Query.parse(List.of("big", "--find", "--sort", ".", "--fields", "none"));
    assertThat(
            runner
                .run(new Composites.Bounded<>(Limits.REPLY_MEMORY_BYTES, sort))
                .replaceAll("\\s", ""))
        .isEqualTo("0369258147");
  }

  @Test
  void deletingTakesTheMatchesOfAnObjectOrAList() {
    assertThat(run("-r p --find --sort n --limit 6 --delete")).isEqualTo("6\n");
    assertThat(run("p --keys")).isEqualTo("f\ng\n");
    assertThat(run("-r l --find --where n<3 --delete")).isEqualTo("2\n");
    assertThat(run("--json l")).isEqualTo("[{\"n\":3},5]\n");
    run("nested --set [[1,2,1,3,1]]");
    run("-r nested 0 --find --where .=1 --delete");
    assertThat(run("--json nested")).isEqualTo("[[2,3]]\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          p --find --where =8                 | names no field
          p --find --where !n=8               | a ! is out of place
          p --find --where n!8                | a ! is out of place
          p --find --where a..b=1             | empty name
          p --find --sort :size               | write :name, :modified
          p --find --fields a,,b              | empty name
          p --find --fields a\\               | ends in a backslash
          p --find --sort a --sort b          | given twice
          p --find --limit -1                 | whole number
          p --find --where                    | does not fit here
          p --find --count --explain          | not both
          p --find --delete                   | put -r before the path
          -r --find --delete                  | needs a path
          p --find --sort n --after zz        | has no member "zz"
          l --find --after x                  | names no item
          p g --find                          | cannot find in
          p g x --find                        | follows no reference
          -s missing --find                   | is missing
          """)
  void badInputIsRefused(String words, String cause) {
    assertThatThrownBy(() -> run(words))
        .isInstanceOf(LoamException.class)
        .hasMessageContaining(cause);
  }
}
