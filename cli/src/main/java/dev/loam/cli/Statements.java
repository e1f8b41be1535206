package dev.loam.cli;

import dev.loam.Key;
import dev.loam.cli.environment.StoreLocation;
import dev.loam.cli.environment.Streams;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.machine.StreamingCommand;
import dev.loam.internal.webhooks.WebhookDispatcher;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs statements on a store and prints their results. */
final class Statements {
  private final Backend backend;
  private final StoreLocation location;
  private final Streams streams;
  private final Set<Key> topicsToDeliver = new LinkedHashSet<>();

  Statements(Backend backend, StoreLocation location, Streams streams) {
    this.backend = backend;
    this.location = location;
    this.streams = streams;
  }

  void run(Statement statement) throws IOException {
    run(statement, null);
  }

  /** Prints on the answer's line if there is one, and leaves that open. */
  void run(Statement statement, @Nullable AnswerLine answer) throws IOException {
    if (statement.command() instanceof StreamingCommand query && !query.writes()) {
      backend.print(query, out(answer));
    } else {
      conclude(statement, backend.execute(statement.command()), answer);
    }
  }

  /** Takes the result of a statement that was run in some other way. */
  void conclude(Statement statement, @Nullable Object result, @Nullable AnswerLine answer)
      throws IOException {
    statement.print(result, out(answer));
    if (!location.isServer() && statement.hasQueued(result)) {
      topicsToDeliver.add(statement.line().key());
    }
  }

  private OutputStream out(@Nullable AnswerLine answer) {
    return answer != null ? answer : streams.out();
  }

  /** Shows the results so far. With no server to deliver what was published, it tries once. */
  void finish() throws IOException {
    streams.out().flush();
    for (Key topic : topicsToDeliver) {
      for (String problem : WebhookDispatcher.attemptOnce(backend, topic)) {
        streams.warn(problem);
      }
    }
    topicsToDeliver.clear();
  }
}
