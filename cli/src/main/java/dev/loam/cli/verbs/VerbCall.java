package dev.loam.cli.verbs;

import static java.util.Objects.requireNonNull;

import dev.loam.Durations;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.StepOptions;
import dev.loam.Value;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.value.Limits;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A verb with its options and its command, as the user wrote them.
 *
 * @param timeoutMillis how long one run of the command may take
 * @param keepsOutput whether the command's standard output is stored
 * @param keysInput whether standard input is part of a cache's key
 * @param drains whether a claim goes on until the list is empty
 */
record VerbCall(
    StepRequest request,
    List<String> command,
    long waitMillis,
    long timeoutMillis,
    long leaseMillis,
    boolean keepsOutput,
    boolean keysInput,
    boolean drains,
    int jobs) {
  private static final int MAX_JOBS = 256;

  /** Reads the words from the verb on. */
  static VerbCall parse(Key key, List<String> words, @Nullable Lifetime lifetime) {
    try {
      return new Parser(key, words, lifetime).parse();
    } catch (LoamException refusal) {
      throw new LoamException(
          refusal.kind(), key + " " + words.get(0) + ": " + refusal.getMessage(), refusal);
    }
  }

  /** Returns this invocation of a cache, for one input. */
  VerbCall on(CommandInput input) {
    return new VerbCall(
        request.varyingWith(input.identity()),
        command,
        waitMillis,
        timeoutMillis,
        leaseMillis,
        keepsOutput,
        keysInput,
        drains,
        jobs);
  }

  private static final class Parser {
    private final Key key;
    private final List<String> words;
    private final Verb verb;
    private final @Nullable Lifetime lifetime;
    private final List<String> seen = new ArrayList<>();
    private int at = 1;
    private long waitMillis;
    private long timeoutMillis = Limits.DURATION_MILLIS;
    private long leaseMillis = StepOptions.DEFAULTS.lease().toMillis();
    private int attempts = StepOptions.DEFAULTS.attempts();
    private int jobs = 1;
    private @Nullable List<String> onlyVariables;

    /** What follows the = in the present option's word, until it is taken. */
    private @Nullable String attached;

    Parser(Key key, List<String> words, @Nullable Lifetime lifetime) {
      this.key = key;
      this.words = words;
      this.verb = requireNonNull(Verb.labelled(words.get(0).substring(2)));
      this.lifetime = lifetime;
      this.waitMillis = verb.defaultWaitMillis();
    }

    VerbCall parse() {
      long periodMillis = period();
      while (at < words.size() && !words.get(at).equals("--")) {
        option(words.get(at++));
      }
      if (at + 1 >= words.size()) {
        throw LoamException.invalid("there is no command; end the line with -- COMMAND [ARG...]");
      } else if (seen.contains("--wait") && seen.contains("--no-wait")) {
        throw LoamException.invalid("--wait and --no-wait contradict each other; give one");
      } else if (verb == Verb.CLAIM && lifetime != null) {
        throw LoamException.invalid(
            "a claim keeps no record that could have a lifetime; leave out --ttl or --idle");
      }
      List<String> command = words.subList(at + 1, words.size());
      String variant =
          verb == Verb.CACHE
              ? new CacheKey(command, onlyVariables, !seen.contains("--any-dir")).variant()
              : "";
      boolean atMostOnce = seen.contains("--at-most-once");
      return new VerbCall(
          new StepRequest(key, verb, periodMillis, variant, atMostOnce, attempts, lifetime),
          command,
          waitMillis,
          timeoutMillis,
          leaseMillis,
          verb == Verb.CACHE || seen.contains("--result"),
          seen.contains("--stdin"),
          seen.contains("--drain"),
          jobs);
    }

    private long period() {
      if (verb != Verb.EVERY && verb != Verb.CACHE) {
        return 0;
      }
      return verb.periodMillis(operand(words.get(0), "a duration, such as 5m"));
    }

    private void option(String given) {
      int equals = given.startsWith("--") ? given.indexOf('=') : -1;
      String word = equals < 0 ? given : given.substring(0, equals);
      attached = equals < 0 ? null : given.substring(equals + 1);
      if (seen.contains(word)) {
        throw LoamException.invalid(word + " is given twice; give it once");
      }
      seen.add(word);
      switch (word) {
        case "--wait" -> waitMillis = duration(word, 0);
        case "--no-wait" -> waitMillis = 0;
        case "--timeout" -> timeoutMillis = duration(word, 1);
        case "--lease" -> leaseMillis = duration(word, Limits.MIN_LEASE_MILLIS);
        case "--result", "--at-most-once" -> only(Verb.ONCE, word);
        case "--stdin", "--any-dir" -> only(Verb.CACHE, word);
        case "--only-env" -> onlyVariables = names(word);
        case "--drain" -> only(Verb.CLAIM, word);
        case "--attempts" -> attempts = count(word, Integer.MAX_VALUE);
        case "--jobs" -> jobs = count(word, MAX_JOBS);
        default ->
            throw LoamException.invalid(
                Value.of(given) + " is not one of its options; put -- before the command");
      }
      if (attached != null) {
        throw LoamException.invalid(word + " takes no value; leave out the = and what follows it");
      }
    }

    private void only(Verb owner, String option) {
      if (verb != owner) {
        throw LoamException.invalid(option + " goes with --" + owner.label() + " only");
      }
    }

    private long duration(String option, long leastMillis) {
      long millis = Durations.parse(operand(option, "a duration, such as 30s")).toMillis();
      if (millis < leastMillis) {
        throw LoamException.invalid(option + " must be at least " + leastMillis + "ms");
      }
      return millis;
    }

    private int count(String option, int most) {
      only(Verb.CLAIM, option);
      String wanted = "a whole number from 1 to " + most;
      int count;
      try {
        count = Integer.parseInt(operand(option, wanted));
      } catch (NumberFormatException notANumber) {
        count = 0;
      }
      if (count < 1 || count > most) {
        throw LoamException.invalid(option + " needs " + wanted);
      }
      return count;
    }

    /** The empty word names no variable at all. */
    private List<String> names(String option) {
      only(Verb.CACHE, option);
      String wanted = "the names of variables with commas between them, such as HOME,PATH";
      String text = operand(option, wanted);
      List<String> names = text.isEmpty() ? List.of() : List.of(text.split(",", -1));
      for (String name : names) {
        // A misspelt name would leave its variable out of the key in silence.
        if (name.isEmpty()
            || name.startsWith("-")
            || name.contains("=")
            || name.contains(" ")
            || name.contains("*")) {
          throw LoamException.invalid(option + " needs " + wanted);
        }
      }
      return names;
    }

    private String operand(String option, String wanted) {
      String value = attached;
      attached = null;
      if (value != null) {
        return value;
      } else if (at == words.size() || words.get(at).equals("--")) {
        throw LoamException.invalid(option + " needs " + wanted);
      }
      return words.get(at++);
    }
  }
}
