package dev.loam.server.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.query.ExitStatus;
import dev.loam.internal.commands.query.Operator;
import dev.loam.internal.commands.query.Option;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.remote.Wire;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.codec.Utf8;
import dev.loam.server.access.Caller;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A command line from {@code loamc}, parsed and answered as {@code loam} would. */
final class CommandLineCall implements Plan {
  private final Plan work;

  /** What the client must do before the command line can run, if anything. */
  private final Wire.@Nullable Answer wanted;

  /** Null unless the words have been accepted. */
  private @Nullable QueryLine line;

  private CommandLineCall(Plan work, Wire.@Nullable Answer wanted) {
    this.work = work;
    this.wanted = wanted;
  }

  static Plan decode(Decoder in, long id, Caller caller) {
    return plan(readWords(in), null, id >= Wire.DESCRIBES_CALLER, caller);
  }

  static Plan decodeWithCaller(Decoder in, Caller caller) {
    return SkipCall.of(texts(readWords(in)), SkipCall.Surroundings.decode(in), caller);
  }

  static Plan decodeWithInput(Decoder in, Caller caller) {
    return plan(readWords(in), in.bytes(), false, caller);
  }

  private static List<byte[]> readWords(Decoder in) {
    List<byte[]> words = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      words.add(in.bytes());
    }
    return words;
  }

  private static Plan plan(
      List<byte[]> words, byte @Nullable [] input, boolean maySkip, Caller caller) {
    try {
      List<String> texts = texts(words);
      QueryLine line = QueryLine.parse(texts);
      if (needsShell(line)) {
        return maySkip ? SkipCall.of(texts, null, caller) : asking(Wire.Answer.WANT_SHELL);
      } else if (line.readsInput() && input == null) {
        return asking(Wire.Answer.WANT_INPUT);
      }
      Value[] values = line.values(new ByteArrayInputStream(input == null ? new byte[0] : input));
      CommandLineCall call =
          new CommandLineCall(Streaming.report(Query.of(line, values), caller), null);
      call.line = line;
      return call;
    } catch (LoamException refusal) {
      return new CommandLineCall(refused -> refused.complete(null, refusal), null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Plan asking(Wire.Answer wanted) {
    return new CommandLineCall(call -> call.complete(null, null), wanted);
  }

  private static boolean needsShell(QueryLine line) {
    return !(line.operator() instanceof Operator) || line.exports() || namesDate(line);
  }

  /** A date or a time may be local, and the caller's zone need not be the server's. */
  private static boolean namesDate(QueryLine line) {
    String when = line.value(Option.AT);
    if (line.operator() == Operator.REVERT) {
      when = line.arguments().operands().get(0);
    } else if (when == null && line.operator() == Operator.HISTORY) {
      when = line.arguments().value("--since", "a revision or a time");
    }
    return when != null && when.contains("-") && !when.endsWith("Z");
  }

  private static List<String> texts(List<byte[]> words) {
    List<String> texts = new ArrayList<>();
    for (byte[] word : words) {
      if (!Utf8.isValid(word)) {
        throw LoamException.invalid(
            "argument "
                + (texts.size() + 1)
                + " is not UTF-8; --put stores any bytes from standard input");
      }
      texts.add(new String(word, UTF_8));
    }
    return texts;
  }

  @Override
  public void start(WireCall call) {
    work.start(call);
  }

  @Override
  public boolean finish(WireCall call, @Nullable Value printed) {
    Streaming.sendChunks(call, printed);
    call.answer(wanted == null ? exit(call, ExitStatus.DONE, "") : call.frame(wanted));
    return true;
  }

  @Override
  public Encoder refusal(WireCall call, LoamException failure) {
    boolean isSilent = line != null && line.isAnsweredBy(failure);
    return exit(call, ExitStatus.of(failure), isSilent ? "" : String.valueOf(failure.getMessage()));
  }

  static Encoder exit(WireCall call, int status, String message) {
    return call.frame(Wire.Answer.EXIT).u8(status).bytes(message.getBytes(UTF_8));
  }
}
