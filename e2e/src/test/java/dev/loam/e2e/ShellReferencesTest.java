package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** References through the real launcher, on a store's files and through a server. */
class ShellReferencesTest {
  @RegisterExtension final Sandbox box = new Sandbox();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyOwnWordsMakeThemAndTheyOutlastEditsAndBackups(boolean isServed) {
    if (isServed) {
      LoamServer.start(box).serve(box);
    }
    String script =
        """
        set -e
        loam pay = secret
        loam a words = '!pay'
        echo "a batch = '!pay'" | loam --txn
        loam a led = -- '!pay'
        printf '!pay' | loam a put --put
        echo '!pay' | loam --stdin a lines +
        echo '"!pay"' | loam a set --set -
        loam a cached --once --result -- printf '!pay\\n'
        EDITOR='sed -i s/\\"led\\"/\\"typed\\":\\"!a\\ words\\",\\"moved\\"/' loam a --editor
        loam --backup copy
        for name in words batch typed moved put lines set; do echo a $name; done >reads
        loam --batch <reads
        loam --store copy --batch <reads
        """;
    String printed = "secret\n".repeat(3) + "!pay\n".repeat(4);
    assertThat(box.bash(script).ok()).isEqualTo("!pay\n" + printed + printed);
  }
}
