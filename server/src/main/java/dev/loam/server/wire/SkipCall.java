package dev.loam.server.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.loam.Durations;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.query.Arguments;
import dev.loam.internal.commands.query.ExitStatus;
import dev.loam.internal.commands.query.OperatorWord;
import dev.loam.internal.commands.query.Option;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.commands.query.Syntax;
import dev.loam.internal.commands.query.Vocabulary;
import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.machine.Command;
import dev.loam.internal.remote.Wire;
import dev.loam.internal.steps.CacheKey;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.server.access.Caller;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A verb from {@code loamc}, which the server answers if the step is skipped or its output is
 * cached. It knows only the words that cannot change such an answer. All else, and every refusal,
 * is left to {@code loam}, so a line that this class misjudges costs only time.
 */
final class SkipCall implements Plan {
  private record VerbWord(Syntax syntax) implements OperatorWord {}

  private static final Vocabulary VERBS =
      new Vocabulary(
          verb("--once [--result] [--at-most-once]"),
          verb("--every D"),
          verb("--cache D|forever [--only-env NAME,...] [--any-dir]"));

  /** What a cached result depends on besides its words, as {@code loamc} describes it. */
  record Surroundings(Map<String, String> environment, String directory, boolean hasPipedInput) {
    /** Text that is not UTF-8 comes out otherwise than in {@code loam}, and so finds no result. */
    static Surroundings decode(Decoder in) {
      Map<String, String> environment = new HashMap<>();
      for (int left = in.count(); left > 0; left--) {
        String variable = new String(in.bytes(), UTF_8);
        int equals = variable.indexOf('=');
        if (equals > 0) {
          environment.put(variable.substring(0, equals), variable.substring(equals + 1));
        }
      }
      String directory = new String(in.bytes(), UTF_8);
      environment.put("PWD", new String(in.bytes(), UTF_8));
      return new Surroundings(environment, directory, in.flag());
    }
  }

  private final LeaseCommands.Peek peek;
  private final boolean printsResult;
  private final Caller caller;

  private SkipCall(StepRequest request, boolean printsResult, Caller caller) {
    this.peek = new LeaseCommands.Peek(request, "");
    this.printsResult = printsResult;
    this.caller = caller;
  }

  private static VerbWord verb(String usage) {
    String common =
        " [--wait D] [--no-wait] [--timeout D] [--lease D] [--keep-output] -- COMMAND...";
    return new VerbWord(new Syntax(usage + common, "", Syntax.Category.RUN));
  }

  /**
   * Returns the plan for words that have one of the shell's own operators.
   *
   * @param surroundings null until the client has been asked for them
   */
  static Plan of(List<String> words, @Nullable Surroundings surroundings, Caller caller) {
    try {
      QueryLine line = QueryLine.parse(words, VERBS);
      if (!(line.operator() instanceof VerbWord) || !isPlain(line)) {
        return CommandLineCall.asking(Wire.Answer.WANT_SHELL);
      }
      Arguments arguments = line.arguments();
      List<String> command = arguments.command();
      Verb verb = requireNonNull(Verb.labelled(line.syntax().spelling().substring(2)));
      long periodMillis =
          verb == Verb.ONCE ? 0 : verb.periodMillis(arguments.operand("a duration"));
      if (verb != Verb.CACHE) {
        StepRequest step =
            new StepRequest(line.key(), verb, periodMillis, "", false, 1, line.lifetime());
        return new SkipCall(step, arguments.has("--result"), caller);
      } else if (surroundings == null) {
        return CommandLineCall.asking(Wire.Answer.WANT_CALLER);
      }
      String variant =
          CacheKey.of(arguments, command, surroundings.directory, surroundings.environment)
              .variant();
      StepRequest cache =
          new StepRequest(line.key(), verb, periodMillis, variant, false, 1, line.lifetime());
      String input = surroundings.hasPipedInput ? CacheKey.WITHHELD_INPUT : "";
      return new SkipCall(cache.varyingWith(input), true, caller);
    } catch (LoamException refusal) {
      return CommandLineCall.asking(Wire.Answer.WANT_SHELL);
    }
  }

  /** Returns whether {@code loam} would accept the options, and skip in spite of them. */
  private static boolean isPlain(QueryLine line) {
    for (Option option : Option.values()) {
      if (line.has(option)
          && option != Option.STORE
          && option != Option.TTL
          && option != Option.IDLE) {
        return false;
      }
    }
    Arguments arguments = line.arguments();
    return !(arguments.has("--wait") && arguments.has("--no-wait"))
        && isAtLeast(arguments, "--wait", 0)
        && isAtLeast(arguments, "--timeout", 1)
        && isAtLeast(arguments, "--lease", Limits.MIN_LEASE_MILLIS);
  }

  private static boolean isAtLeast(Arguments arguments, String suboption, long millis) {
    String duration = arguments.value(suboption, "a duration");
    return duration == null || Durations.parse(duration).toMillis() >= millis;
  }

  @Override
  public void start(WireCall call) {
    Command<Decision> guarded = caller.guard(peek, call);
    call.submit(guarded, () -> call.read(guarded, call.backend()::execute));
  }

  @Override
  public boolean finish(WireCall call, @Nullable Value result) {
    Decision decision = peek.decodeResult(result);
    if (decision.outcome() != Decision.Outcome.SKIP) {
      call.answer(call.frame(Wire.Answer.WANT_SHELL));
      return true;
    } else if (printsResult) {
      Streaming.sendChunks(call, Packed.scalar(Value.Type.BYTES, decision.storedOutput()));
    }
    call.answer(CommandLineCall.exit(call, ExitStatus.DONE, ""));
    return true;
  }

  @Override
  public Encoder refusal(WireCall call, LoamException failure) {
    return call.frame(Wire.Answer.WANT_SHELL);
  }
}
