package dev.loam.internal.commands.find;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.loam.Find;
import dev.loam.FindResult;
import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.ReadCommand;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.storage.tree.Items;
import dev.loam.internal.storage.tree.Member;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.json.Data;
import dev.loam.internal.value.json.JsonWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The commands that run a {@link Find}. A missing key has no matches. */
public final class Finds {
  private Finds() {}

  /** Streams the matches as a JSON list of objects with {@code name} and {@code value}. */
  public static void writeJson(Matches matches, OutputStream out) throws IOException {
    byte[] beforeName = "{\"name\":".getBytes(UTF_8);
    byte[] beforeValue = ",\"value\":".getBytes(UTF_8);
    out.write('[');
    for (boolean isFirst = true; matches.next(); isFirst = false) {
      if (!isFirst) {
        out.write(',');
      }
      out.write(beforeName);
      JsonWriter.write(Data.of(Packed.string(matches.name())), 0, out);
      out.write(beforeValue);
      JsonWriter.write(matches.data(), 0, out);
      out.write('}');
    }
    out.write(']');
  }

  /** Gives the matches, and the cursor of the next page. */
  public record Page(Find find) implements ReadCommand<FindResult> {
    @Override
    public FindResult run(Context context) {
      List<FindResult.Match> members = new ArrayList<>();
      Matches matches = Matches.of(context, find);
      while (matches.next()) {
        Value value = matches.held(context);
        byte[] name = matches.name();
        context.hold(Packed.string(name));
        members.add(new FindResult.Match(new String(name, UTF_8), value));
      }
      return new FindResult(members, Optional.ofNullable(matches.nextPage()));
    }

    @Override
    public void encode(Encoder out) {
      FindCodec.encode(find, CommandCode.FIND.writeTo(out));
    }

    @Override
    public Value encodeResult(FindResult result) {
      List<Value> members = new ArrayList<>();
      for (FindResult.Match match : result.members()) {
        members.add(Value.object(Map.of("name", Value.of(match.name()), "value", match.value())));
      }
      Value next = result.next().isPresent() ? Value.of(result.next().get()) : Value.NULL;
      return Value.object(Map.of("members", Value.list(members), "next", next));
    }

    @Override
    public FindResult decodeResult(@Nullable Value encoded) {
      List<FindResult.Match> members = new ArrayList<>();
      for (Value match : requireNonNull(encoded).fetch("members").asList()) {
        members.add(new FindResult.Match(match.fetch("name").asString(), match.fetch("value")));
      }
      Value next = encoded.fetch("next");
      return new FindResult(
          members, next.equals(Value.NULL) ? Optional.empty() : Optional.of(next.asString()));
    }
  }

  /** Gives the number of matches. */
  public record Count(Find find) implements ReadCommand<Long>, Returns.OfLong {
    @Override
    public Long run(Context context) {
      return Matches.count(context, find);
    }

    @Override
    public void encode(Encoder out) {
      FindCodec.encode(find, CommandCode.FIND_COUNT.writeTo(out));
    }
  }

  /** Gives a line for people on how the matches are reached. */
  public record Explain(Find find) implements ReadCommand<Value>, Returns.OfValue {
    @Override
    public Value run(Context context) {
      return Value.of(Matches.explain(context, find));
    }

    @Override
    public void encode(Encoder out) {
      FindCodec.encode(find, CommandCode.FIND_EXPLAIN.writeTo(out));
    }
  }

  /** Gives the text by which a {@link FindCheck} can later tell that the answer is the same. */
  public record Tag(Find find) implements ReadCommand<Value>, Returns.OfValue {
    @Override
    public Value run(Context context) {
      Matches.dependOn(context, find, false);
      return Value.of(FindCheck.tagOf(context, find, false));
    }

    @Override
    public void encode(Encoder out) {
      FindCodec.encode(find, CommandCode.FIND_TAG.writeTo(out));
    }
  }

  /** Deletes the matches, and gives their number. */
  public record DeleteAll(Find find) implements WriteCommand<Long>, Returns.OfLong {
    @Override
    public Long run(Context context) {
      Key key = find.key();
      context.access().checkWrite(key);
      // An edit invalidates the walk, so all matches are collected first.
      List<byte[]> names = new ArrayList<>();
      Matches matches = Matches.of(context, find);
      while (matches.next()) {
        byte[] name = requireNonNull(matches.members()).storedName();
        context.collect(name.length + 8L);
        names.add(name);
      }
      if (matches.isList()) {
        // In a list inside an item, a removal changes the indexes after it.
        names.sort((left, right) -> Arrays.compareUnsigned(right, left));
      }
      for (byte[] name : names) {
        if (matches.isList()) {
          context.edit().removeItem(key, Items.index(new Member(name)));
        } else {
          context.edit().delete(Packed.child(key, name));
        }
      }
      return (long) names.size();
    }

    @Override
    public void encode(Encoder out) {
      FindCodec.encode(find, CommandCode.FIND_DELETE.writeTo(out));
    }
  }
}
