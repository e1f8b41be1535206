package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class JavaScriptClientTest {
  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void itsOwnSuitePassesAgainstARealServer() {
    Extras.assume("node", "openssl");
    box.environment().put("LOAM_SERVER", LoamServer.start(box).uri().toString());

    String report =
        box.bash(
                "cd '%s/clients/js' && node --test --test-reporter=tap test/*.test.js"
                    .formatted(Sandbox.PROJECT))
            .ok();

    assertThat(report).containsPattern("# pass [1-9][0-9]+\n");
  }
}
