package dev.loam.internal.commands.history;

import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.WrappingCommand;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.io.OutputStream;

/** Runs a write in somebody's name. The name of a token that it runs under takes precedence. */
public record Authored<R>(byte[] author, Command<R> command) implements WrappingCommand<R> {
  /** The longest name, in bytes of UTF-8. */
  public static final int MOST_BYTES = 255;

  public Authored {
    if (author.length > MOST_BYTES) {
      throw Limits.exceeded("an author's name", MOST_BYTES + " bytes");
    }
  }

  @Override
  public R run(Context context) {
    context.suggestAuthor(author);
    return command.run(context);
  }

  @Override
  public void print(Context context, OutputStream out) throws IOException {
    context.suggestAuthor(author);
    command.print(context, out);
  }

  @Override
  public void encode(Encoder out) {
    command.encode(CommandCode.AUTHORED.writeTo(out).bytes(author));
  }
}
