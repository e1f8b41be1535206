package dev.loam.cli;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.cli.words.ShellOperator;
import dev.loam.internal.commands.query.Arguments;
import dev.loam.internal.commands.query.Option;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.commands.tokens.TokenTerms;
import dev.loam.internal.commands.topics.TopicCommands;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.json.Data;
import dev.loam.internal.value.json.JsonWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A line that is one command, and so can be part of a batch or a transaction.
 *
 * @param secret the token that the command creates, which the store never sees; else empty
 */
record Statement(QueryLine line, Command<?> command, String secret) {
  /** Returns whether the line is a statement. An export is better off with its own progress. */
  static boolean fits(QueryLine line) {
    if (!(line.operator() instanceof ShellOperator operator)) {
      return !line.exports();
    }
    return switch (operator) {
      case PUBLISH, SUBSCRIBE, UNSUBSCRIBE, SUBSCRIBERS, DELIVERIES -> true;
      case TOKEN_CREATE, TOKENS, TOKEN_REVOKE -> true;
      default -> false;
    };
  }

  /** Returns the statement of a line that has no standard input of its own. */
  static Statement of(QueryLine line) throws IOException {
    return of(line, line.values(InputStream.nullInputStream()));
  }

  /** Returns the statement of a line with these values, and refuses a line that is none. */
  static Statement of(QueryLine line, Value[] values) {
    if (!(line.operator() instanceof ShellOperator operator)) {
      return new Statement(line, Query.of(line, values), "");
    }
    String secret = operator == ShellOperator.TOKEN_CREATE ? Token.newSecret() : "";
    Command<?> command =
        switch (operator) {
          case TOKEN_CREATE -> createToken(line, secret);
          case TOKENS -> new TokenCommands.ListTokens(line.key());
          case TOKEN_REVOKE -> new TokenCommands.Revoke(values[0].asString());
          case PUBLISH -> publish(line.key(), values);
          case SUBSCRIBE -> TopicCommands.Subscribe.url(line.key(), values[0].asString());
          case UNSUBSCRIBE -> new TopicCommands.Unsubscribe(line.key(), values[0].asString());
          case SUBSCRIBERS -> new TopicCommands.Subscribers(line.key());
          case DELIVERIES -> new TopicCommands.Subscriptions(line.key());
          default -> throw Query.needsShell(line.syntax().spelling());
        };
    return new Statement(line, command, secret);
  }

  private static Command<?> createToken(QueryLine line, String secret) {
    Arguments words = line.arguments();
    String ttl = words.has("--ttl") ? words.value("--ttl", "a duration") : line.value(Option.TTL);
    TokenTerms terms =
        TokenTerms.parse(words.value("--name", "a name"), ttl, words.has("--metrics-only"));
    return new TokenCommands.Create(
        Token.of(secret), new Access(line.key(), words.has("--read-only")), terms);
  }

  private static Command<?> publish(Key topic, Value[] messages) {
    List<Command<?>> steps = new ArrayList<>();
    for (Value message : messages) {
      steps.add(new TopicCommands.Publish(topic, message));
    }
    return new Composites.Batch(steps);
  }

  /** Returns whether {@link #print} may yet find that the statement has failed. */
  boolean isJudgedAfterCommit() {
    return line.operator() == ShellOperator.TOKEN_REVOKE
        || (line.operator() == ShellOperator.UNSUBSCRIBE && line.has(Option.STRICT));
  }

  /** Returns whether the result says that messages now wait for a topic's subscribers. */
  boolean hasQueued(@Nullable Object result) {
    return result instanceof List<?> steps
        && !steps.isEmpty()
        && steps.get(0) instanceof TopicCommands.Published first
        && first.queued() > 0;
  }

  void print(@Nullable Object result, OutputStream out) throws IOException {
    if (!(line.operator() instanceof ShellOperator operator)) {
      out.write(Packed.bytes((Value) requireNonNull(result)));
      return;
    }
    switch (operator) {
      case PUBLISH, SUBSCRIBE -> {}
      case UNSUBSCRIBE -> {
        if (line.has(Option.STRICT) && Boolean.FALSE.equals(result)) {
          throw new LoamException(
              LoamException.Kind.MISSING, "that URL is not subscribed to " + line.key());
        }
      }
      case TOKEN_CREATE -> printItem(line, Value.of(secret), out);
      case TOKEN_REVOKE -> {
        // Whoever mistypes an id must not go away thinking that the token is revoked.
        if (Boolean.FALSE.equals(result)) {
          throw LoamException.invalid("no token has that id; --tokens lists them");
        }
      }
      case SUBSCRIBERS, DELIVERIES, TOKENS -> {
        Value list = requireNonNull(command.encodeUntypedResult(result));
        for (Value item : line.has(Option.JSON) ? List.of(list) : list.asList()) {
          printItem(line, item, out);
        }
      }
      default -> throw new IllegalStateException(operator + " is no statement");
    }
  }

  /** Prints a string as it is, unless the line asks for JSON, and all else as JSON. */
  static void printItem(QueryLine line, Value item, OutputStream out) throws IOException {
    if (item.type() == Value.Type.STRING && !line.has(Option.JSON)) {
      out.write(Packed.content(item));
    } else {
      JsonWriter.write(Data.of(item), 0, out);
    }
    out.write(line.has(Option.NUL) ? 0 : '\n');
  }
}
