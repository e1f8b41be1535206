package dev.loam.server.http;

import dev.loam.Key;
import dev.loam.When;
import dev.loam.internal.commands.history.PastReads;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.WrappingCommand;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** The point in history that a request reads, and the revision which that turns out to be. */
final class ReadPoint {
  private @Nullable Key key;
  private @Nullable When when;

  /** It is set on whichever thread runs the read. */
  private volatile long revision = -1;

  void moveTo(Key about, When point) {
    key = about;
    when = point;
  }

  boolean isPast() {
    return when != null;
  }

  long revision() {
    return revision;
  }

  /** Returns the header's line, which is empty unless a read has run. */
  String header() {
    return revision < 0 ? "" : "Loam-Revision: " + revision + "\r\n";
  }

  /** Returns a read as of this point, and a write as it is. */
  <R> Command<R> apply(Command<R> command) {
    if (command.writes()) {
      return command;
    }
    Command<R> noting = new Noting<>(this, command);
    return when == null ? noting : new PastReads.At<>(key, when, noting);
  }

  private record Noting<R>(ReadPoint point, Command<R> command) implements WrappingCommand<R> {
    @Override
    public R run(Context context) {
      point.revision = context.revision();
      return command.run(context);
    }

    @Override
    public void print(Context context, OutputStream out) throws IOException {
      point.revision = context.revision();
      command.print(context, out);
    }

    @Override
    public void encode(Encoder out) {
      command.encode(out);
    }
  }
}
