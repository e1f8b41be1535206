package dev.loam.server.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.loam.Durations;
import dev.loam.IfExists;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.tree.ListSlice;
import dev.loam.server.http.Fields;
import dev.loam.server.http.Request;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an operation is given besides its key, by a URL and its body or by a transaction. */
sealed interface Operands {
  /** Returns the request's body, or the member {@code value}. */
  Value value();

  /** Returns a parameter or a member that is text. */
  @Nullable String text(String name);

  /** Returns a parameter that may repeat, or a member that is a list of strings. */
  List<String> texts(String name);

  /** Returns whether a switch is given, or a member is true. */
  boolean isSet(String name);

  /** Returns a parameter or a member that is a number, as text. */
  @Nullable String number(String name);

  /** Returns the second key: the body, or the member {@code target}. */
  Key target();

  /** Returns whether a move or a copy is asked to {@code replace} its target. */
  IfExists ifExists();

  /** Returns how many items a trim keeps: its parameter, or the member {@code count}. */
  long keptCount();

  /** Returns a parameter or a member that is an index into a list. */
  default long index(String name, long ifAbsent) {
    String index = number(name);
    return index == null ? ifAbsent : ListSlice.index(name, index);
  }

  /** Returns the list of items to add. */
  Value items();

  /** Returns what to add to a number, which is 1 unless it is given. */
  Value amount();

  /** Returns the lifetime that is to replace a node's own. */
  Lifetime newLifetime();

  /** Returns the lifetime that {@code ttl} or {@code idle} gives, or null if there is neither. */
  default @Nullable Lifetime lifetime() {
    return lifetime(text("ttl"), text("idle"));
  }

  private static @Nullable Lifetime lifetime(@Nullable String ttl, @Nullable String idle) {
    if (ttl != null && idle != null) {
      throw LoamException.invalid("give either ttl or idle, not both");
    } else if (ttl != null) {
      return ttl.equals("never") ? Lifetime.sticky() : Lifetime.ttl(Durations.parse(ttl));
    }
    return idle == null ? null : Lifetime.idle(Durations.parse(idle));
  }

  /** The parameters and the body of a request on {@code /v1/tree}. */
  record InUrl(Request request) implements Operands {
    @Override
    public Value value() {
      return request.json();
    }

    @Override
    public @Nullable String text(String name) {
      return request.parameter(name);
    }

    @Override
    public List<String> texts(String name) {
      return request.parameters(name);
    }

    @Override
    public boolean isSet(String name) {
      return request.isSet(name);
    }

    @Override
    public @Nullable String number(String name) {
      return request.parameter(name);
    }

    @Override
    public Key target() {
      return Key.of(Fields.strings("the target", value()));
    }

    @Override
    public IfExists ifExists() {
      return request.isSet("replace") ? IfExists.REPLACE : IfExists.REFUSE;
    }

    @Override
    public long keptCount() {
      return ListSlice.index("trim", requireNonNull(text("trim")));
    }

    @Override
    public Value items() {
      return request.isSet("each") ? value() : Value.list(value());
    }

    @Override
    public Value amount() {
      String amount = requireNonNull(text("incr")).strip();
      return Value.of(amount.isEmpty() ? "1" : amount);
    }

    /** Reads {@code ?expire=5m}, {@code ?expire=never} or {@code ?expire&idle=5m}. */
    @Override
    public Lifetime newLifetime() {
      String ttl = requireNonNull(text("expire"));
      String idle = text("idle");
      return requireNonNull(Operands.lifetime(ttl.isEmpty() && idle != null ? null : ttl, idle));
    }
  }

  /** The members of one operation of {@code /v1/txn}. */
  record InTxn(Fields fields) implements Operands {
    @Override
    public Value value() {
      return fields.required("value");
    }

    @Override
    public @Nullable String text(String name) {
      return fields.text(name).orElse(null);
    }

    @Override
    public List<String> texts(String name) {
      return Fields.strings("the member \"" + name + "\"", Value.list(fields.list(name)));
    }

    @Override
    public boolean isSet(String name) {
      return fields.typed(name, Value.Type.BOOLEAN).map(Value::asBoolean).orElse(false);
    }

    @Override
    public @Nullable String number(String name) {
      Value number = fields.optional(name);
      return number == null || number.equals(Value.NULL) ? null : number.asString();
    }

    @Override
    public Key target() {
      return fields.key("target");
    }

    @Override
    public IfExists ifExists() {
      Value replace = fields.optional("replace");
      return replace != null && replace.asBoolean() ? IfExists.REPLACE : IfExists.REFUSE;
    }

    @Override
    public long keptCount() {
      return fields.required("count").asLong();
    }

    @Override
    public Value items() {
      return fields.typed("values", Value.Type.LIST).orElseGet(() -> Value.list(value()));
    }

    @Override
    public Value amount() {
      return requireNonNullElse(fields.optional("value"), Value.of(1));
    }

    @Override
    public Lifetime newLifetime() {
      return requireNonNullElse(lifetime(), Lifetime.sticky());
    }
  }
}
