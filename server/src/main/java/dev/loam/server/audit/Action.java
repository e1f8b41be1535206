package dev.loam.server.audit;

import dev.loam.Find;
import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.commands.Commands;
import dev.loam.internal.commands.humus.EntityPath;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.retry.ForgetClient;
import dev.loam.internal.commands.retry.RefusedWrite;
import dev.loam.internal.commands.retry.Reservations;
import dev.loam.internal.commands.scalaris.ScalarisRequest;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.value.codec.Decoder;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What a line says was done or asked for.
 *
 * @param details further members of the line, none of which is a user's value
 */
public record Action(String operation, @Nullable Key key, Map<String, Value> details) {
  /** What clients send to keep their retries, turns and leases going. It changes no data. */
  private static final Set<Class<?>> BOOKKEEPING =
      Set.of(
          Reservations.Reserve.class,
          Reservations.GiveWay.class,
          Reservations.Release.class,
          ForgetClient.class,
          RefusedWrite.class,
          LeaseCommands.Renew.class,
          LeaseCommands.Leave.class);

  /** A read that a route has made up. It has no line of its own, so its refusal is the route's. */
  private static final String LOCAL_READ = "read";

  private static final Map<Class<?>, String> NAMES = new ConcurrentHashMap<>();

  private static final ClassValue<List<Method>> ACCESSORS =
      new ClassValue<>() {
        @Override
        protected List<Method> computeValue(Class<?> type) {
          return type.isRecord()
              ? Arrays.stream(type.getRecordComponents())
                  .map(RecordComponent::getAccessor)
                  .filter(Method::trySetAccessible)
                  .toList()
              : List.of();
        }
      };

  public Action(String operation, @Nullable Key key) {
    this(operation, key, Map.of());
  }

  static boolean isBookkeeping(Command<?> command) {
    return BOOKKEEPING.contains(command.getClass());
  }

  /**
   * Describes a command that is not made of others. Its name and its key are found by general
   * rules, so that a new command cannot be left out of the log.
   */
  static List<Action> of(Command<?> command) {
    Action whole = describe(command);
    if (whole.operation.equals(LOCAL_READ)) {
      return List.of();
    }
    Key root = whole.key;
    List<Action> each = new ArrayList<>();
    // A Scalaris command names its door's subtree, and its requests name the keys in that.
    for (Object part : parts(command)) {
      for (Object item : part instanceof List<?> list ? list : List.of(part)) {
        if (root != null && item instanceof ScalarisRequest request && request.mayWrite()) {
          each.add(new Action(whole.operation, root.child(request.key())));
        }
      }
    }
    return each.isEmpty() ? List.of(whole) : each;
  }

  private static Action describe(Command<?> command) {
    if (command instanceof Query query) {
      return new Action(lowerCase(query.operator()), query.likelyKey(), target(query.target()));
    } else if (command instanceof TokenCommands.Create create) {
      return new Action(
          "token_create",
          create.access().scope(),
          Map.of("subject", Value.of(create.token().id())));
    } else if (command instanceof TokenCommands.Revoke revoke) {
      // Whoever pastes a secret in place of an id must not find it in the log.
      boolean isId = revoke.id().matches("[0-9a-f]{12}");
      return new Action(
          "token_revoke", null, isId ? Map.of("subject", Value.of(revoke.id())) : Map.of());
    }
    List<Key> keys = new ArrayList<>(2);
    collectKeys(command, keys);
    // A reference's target is its value.
    boolean hasTarget = keys.size() == 2 && !(command instanceof Writes.PutReference);
    return new Action(
        NAMES.computeIfAbsent(command.getClass(), type -> nameOf(command)),
        keys.isEmpty() ? command.likelyKey() : keys.get(0),
        target(hasTarget ? keys.get(1) : null));
  }

  private static Map<String, Value> target(@Nullable Key key) {
    return key == null ? Map.of() : Map.of("target", key.toValue());
  }

  private static String nameOf(Command<?> command) {
    try {
      Decoder in = Decoder.of(Commands.encode(command));
      int code = in.u8() << 8 | in.u8();
      CommandCode found =
          Arrays.stream(CommandCode.values())
              .filter(known -> known.code() == code)
              .findFirst()
              .orElseThrow();
      // These two differ only in their encoding.
      return lowerCase(
          found == CommandCode.LEASE_FINISH_IN_DETAIL ? CommandCode.LEASE_FINISH : found);
    } catch (RuntimeException notEncodable) {
      return command.writes() ? "write" : LOCAL_READ;
    }
  }

  private static void collectKeys(Object part, List<Key> keys) {
    if (part instanceof Key key) {
      keys.add(key);
    } else if (part instanceof Find find) {
      keys.add(find.key());
    } else if (part instanceof EntityPath entity) {
      keys.add(entity.root().resolve(entity.path()));
    } else {
      parts(part).forEach(inner -> collectKeys(inner, keys));
    }
  }

  /** Returns a record's components that are not null, and none of anything else. */
  private static List<Object> parts(Object whole) {
    List<Object> parts = new ArrayList<>();
    for (Method accessor : ACCESSORS.get(whole.getClass())) {
      try {
        Optional.ofNullable(accessor.invoke(whole)).ifPresent(parts::add);
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("a record's accessor has failed", e);
      }
    }
    return parts;
  }

  static String lowerCase(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
