package dev.loam.cli.environment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.internal.commands.query.ExitStatus;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class StreamsTest {
  @Test
  void aBugIsReportedWithItsStack() {
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Streams streams =
        new Streams(
            InputStream.nullInputStream(),
            OutputStream.nullOutputStream(),
            new PrintStream(err, true, UTF_8),
            "");

    assertThat(streams.report("", new ArithmeticException())).isEqualTo(ExitStatus.FAILED);
    assertThat(err.toString(UTF_8))
        .startsWith("loam: ")
        .contains("at dev.loam.cli.environment.StreamsTest.");
  }
}
