package dev.loam.cli.transfer;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.cli.transfer.YamlToken.Kind;
import dev.loam.internal.value.Limits;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The tokens of a YAML document, with each alias expanded, up to a limit. */
final class YamlTokens {
  private static final int MOST_REPEATED_TOKENS = 1_000_000;

  private final YamlParser parser;

  /** The tokens of all anchored nodes, and where each node lies among them. */
  private final List<YamlToken> recorded = new ArrayList<>();

  private final Map<String, Span> anchors = new HashMap<>();
  private final Deque<Span> unfinished = new ArrayDeque<>();
  private int replayAt;
  private int replayEnd;
  private int level;
  private long line = 1;
  private long repeatedTokens;
  private long repeatedCharacters;

  private static final class Span {
    final int level;
    final int start;
    int end = -1;

    Span(int level, int start) {
      this.level = level;
      this.start = start;
    }
  }

  YamlTokens(YamlParser parser) {
    this.parser = parser;
  }

  /** Returns the line of the last token, or of the alias that it came from. */
  long line() {
    return line;
  }

  /** Moves into the next document, and returns whether there is one. */
  boolean beginDocument() {
    while (true) {
      Kind kind = event().token().kind();
      if (kind == Kind.DOCUMENT || kind == Kind.STREAM_END) {
        return kind == Kind.DOCUMENT;
      }
    }
  }

  YamlToken next() {
    YamlToken token = replayAt < replayEnd ? replayed() : parsed();
    level += token.nesting();
    Limits.checkDepth(level - Limits.DEPTH);
    if (!unfinished.isEmpty()) {
      recorded.add(token);
      countHeld(token);
      while (!unfinished.isEmpty() && unfinished.peek().level == level) {
        unfinished.pop().end = recorded.size();
      }
    }
    return token;
  }

  /** Counts a token that is kept in memory or repeated, which a short file can multiply. */
  void countHeld(YamlToken token) {
    repeatedCharacters += token.text().length();
    if (++repeatedTokens > MOST_REPEATED_TOKENS || repeatedCharacters > Limits.COMMIT_BYTES) {
      throw Limits.exceeded("what anchors and aliases stand for", "1,000,000 values or 32 MiB");
    }
  }

  private YamlToken replayed() {
    YamlToken token = recorded.get(replayAt++);
    countHeld(token);
    return token;
  }

  private YamlToken parsed() {
    YamlParser.Event event = event();
    YamlToken token = event.token();
    if (token.kind() == Kind.ALIAS) {
      Span span = anchors.get(token.text());
      if (span == null || span.end < 0) {
        String cause = span == null ? " has no anchor before it" : " stands inside its own anchor";
        throw LoamException.invalid("the alias " + Value.of(token.text()) + cause);
      }
      replayAt = span.start;
      replayEnd = span.end;
      return replayed();
    } else if (event.anchor() != null) {
      unfinished.push(new Span(level, recorded.size()));
      anchors.put(event.anchor(), unfinished.peek());
    }
    return token;
  }

  private YamlParser.Event event() {
    YamlParser.Event event = parser.next();
    line = event.line();
    return event;
  }
}
