package dev.loam.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.cli.environment.Streams;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Calls the command on a real store, without a process of its own. */
public final class InProcessShell {
  public final Map<String, String> environment = new HashMap<>();

  public record Call(int status, String out, String err) {
    public String ok() {
      assertThat(status).as(err).isZero();
      return out;
    }

    public String failure(int expectedStatus) {
      assertThat(status).as(err).isEqualTo(expectedStatus);
      assertThat(err).hasLineCount(1);
      return err;
    }
  }

  public InProcessShell(Path home) {
    environment.put("HOME", home.toString());
    environment.put("TMPDIR", home.toString());
  }

  public Call loam(String... words) {
    return pipe("", words);
  }

  public Call pipe(String input, String... words) {
    return pipe(input.getBytes(UTF_8), words);
  }

  public Call pipe(byte[] input, String... words) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Streams streams =
        new Streams(new ByteArrayInputStream(input), out, new PrintStream(err, true, UTF_8), "");
    int status;
    try {
      status = new Invocation(streams, environment).run(List.of(words));
    } catch (IOException | InterruptedException | RuntimeException failure) {
      status = streams.report("", failure);
    }
    return new Call(status, out.toString(UTF_8), err.toString(UTF_8));
  }
}
