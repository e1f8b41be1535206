package dev.loam.internal.commands.history;

import static java.util.Objects.requireNonNull;

import dev.loam.Event;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.When;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.HistoryView;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.ReadCommand;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.StreamingCommand;
import dev.loam.internal.machine.WrappingCommand;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The commands that look at the past. */
public final class PastReads {
  private PastReads() {}

  /**
   * Runs a read on the tree as it was. Each key that the read comes to is refused if its history
   * does not reach that far.
   *
   * @param key what the read is mainly about, by whose history a time becomes a revision. It is
   *     null for a revision that {@link Resolve} has given.
   */
  public record At<R>(@Nullable Key key, When when, Command<R> command)
      implements WrappingCommand<R> {
    public At {
      requireRead(command);
    }

    private static void requireRead(Command<?> command) {
      if (command.writes()) {
        throw LoamException.invalid("the past cannot be changed; revert to it instead");
      }
    }

    private Context then(Context context) {
      HistoryView historyView = new HistoryView(context);
      return historyView.at(
          key == null ? historyView.resolveForAnyKey(when) : historyView.resolve(key, when));
    }

    @Override
    public R run(Context context) {
      return command.run(then(context));
    }

    @Override
    public void print(Context context, OutputStream out) throws IOException {
      command.print(then(context), out);
    }

    @Override
    public boolean isBrief() {
      return false;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.READ_AT.writeTo(out).flag(key != null);
      command.encode(Whens.encode(when, key == null ? out : out.key(key)));
    }
  }

  /** An {@link At} for a read that prints. */
  public record PrintAt(Key key, When when, StreamingCommand command) implements StreamingCommand {
    public PrintAt {
      At.requireRead(command);
    }

    @Override
    public void print(Context context, OutputStream out) throws IOException {
      new At<>(key, when, command).print(context, out);
    }

    @Override
    public boolean writes() {
      return false;
    }

    @Override
    public void encode(Encoder out) {
      new At<>(key, when, command).encode(out);
    }
  }

  /** Gives the revision that a point stands for, whether or not any key can still be read there. */
  public record Resolve(When when) implements ReadCommand<Long>, Returns.OfLong {
    @Override
    public Long run(Context context) {
      return new HistoryView(context).resolveForAnyKey(when);
    }

    @Override
    public void encode(Encoder out) {
      Whens.encode(when, CommandCode.RESOLVE_WHEN.writeTo(out));
    }
  }

  /**
   * Gives the commits that have changed anything at or beneath a key, newest first.
   *
   * @param before the revision that they are all below
   * @param mostBytes the size after which no further commit is added
   */
  public record ListChanges(Key key, @Nullable When since, long before, long limit, long mostBytes)
      implements ReadCommand<List<Event>> {
    public static ListChanges decode(Decoder in) {
      return new ListChanges(
          in.key(), in.flag() ? Whens.decode(in) : null, in.number(), in.number(), in.number());
    }

    @Override
    public List<Event> run(Context context) {
      HistoryView.Listing listing = new HistoryView(context).list(key, since, before);
      List<Event> events = new ArrayList<>();
      long bytes = 0;
      while (events.size() < limit && bytes < mostBytes) {
        Event event = listing.next();
        if (event == null) {
          break;
        }
        bytes += Packed.size(context.hold(event.toValue()));
        events.add(event);
      }
      return events;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.LIST_CHANGES.writeTo(out).key(key).flag(since != null);
      (since == null ? out : Whens.encode(since, out))
          .number(before)
          .number(limit)
          .number(mostBytes);
    }

    @Override
    public Value encodeResult(List<Event> result) {
      return Value.list(result.stream().map(Event::toValue).toList());
    }

    @Override
    public List<Event> decodeResult(@Nullable Value encoded) {
      return requireNonNull(encoded).asList().stream().map(EventValues::read).toList();
    }
  }

  /**
   * Gives a key's exact value as an event with the store's revision, after which a watch starts.
   */
  public record TakeSnapshot(Key key) implements ReadCommand<Event> {
    @Override
    public Event run(Context context) {
      LiveNode node = context.settled(key);
      Optional<Value> value = node == null ? Optional.empty() : Optional.of(node.held());
      return new Event(
          context.revision(),
          Instant.ofEpochMilli(context.nowMillis()),
          List.of(new Event.Change(Event.Op.SNAPSHOT, key, value)));
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.TAKE_SNAPSHOT.writeTo(out).key(key);
    }

    @Override
    public Value encodeResult(Event result) {
      return result.toValue();
    }

    @Override
    public Event decodeResult(@Nullable Value encoded) {
      return EventValues.read(requireNonNull(encoded));
    }
  }

  /** Gives the oldest revision after which the caller may be shown commits. */
  public record FirstVisible() implements ReadCommand<Long>, Returns.OfLong {
    @Override
    public Long run(Context context) {
      return context.firstVisibleRevision();
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.FIRST_VISIBLE.writeTo(out);
    }
  }
}
