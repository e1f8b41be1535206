package dev.loam.server.compat.scalaris;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Value;
import dev.loam.server.TestServer;
import dev.loam.server.http.Request;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Replays exchanges recorded from a Scalaris node. {@code <tlog:N>} is the tlog of line N. */
class TranscriptTest {
  private static final Pattern TLOG = Pattern.compile("<tlog:(\\d+)>");

  @Test
  void everyExchangeReplays(@TempDir Path directory) throws IOException {
    List<String> lines;
    try (InputStream in = TranscriptTest.class.getResourceAsStream("scalaris-transcript.jsonl")) {
      lines = new String(in.readAllBytes(), UTF_8).lines().toList();
    }
    assertThat(lines).hasSize(82);
    Map<String, String> tlogs = new HashMap<>();
    try (TestServer server = TestServer.start(directory.resolve("store"), "--scalaris=0")) {
      for (int number = 1; number <= lines.size(); number++) {
        Value exchange = Value.parse(lines.get(number - 1));
        String request = withTlogs(exchange.fetch("request"), tlogs);
        HttpResponse<String> reply =
            new ScalarisClient(server)
                .post(exchange.fetch("path").asString(), Request.encode(request));
        assertThat(reply.statusCode()).as("line %d", number).isEqualTo(200);
        assertThat(reply.headers().firstValue("Content-Type")).hasValue("application/json");
        Value answer = Value.parse(reply.body());
        String line = Integer.toString(number);
        answer
            .get("result")
            .flatMap(result -> result.get("tlog"))
            .ifPresent(tlog -> tlogs.put(line, tlog.asString()));
        assertThat(answer.toJson())
            .as("line %d", number)
            .isEqualTo(withTlogs(exchange.fetch("response"), tlogs));
      }
    }
  }

  private static String withTlogs(Value message, Map<String, String> tlogs) {
    return TLOG.matcher(message.toJson()).replaceAll(found -> tlogs.get(found.group(1)));
  }
}
