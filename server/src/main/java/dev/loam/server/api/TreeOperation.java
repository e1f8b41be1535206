package dev.loam.server.api;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.internal.machine.Command;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * One operation on a key, as a row of {@link TreeOperations}.
 *
 * @param name its {@code op} in a transaction
 * @param command makes its command, whichever way it was asked for
 * @param showsResult whether a transaction's reply holds what the command gives
 * @param url how {@code /v1/tree} offers it, or null if {@link TreeRoutes} does so itself, or not
 *     at all
 */
record TreeOperation<R>(
    String name,
    BiFunction<Key, Operands, Command<R>> command,
    boolean showsResult,
    @Nullable Url<R> url) {

  /** Runs the command of a request on {@code /v1/tree}, and makes the response. */
  interface Responder<R> {
    Answer answer(Request request, Key key, Command<R> command);
  }

  /**
   * A form of request on {@code /v1/tree}.
   *
   * @param selector the parameter that chooses the operation, or "" for the method's default
   * @param isSwitch whether the selector takes no value
   * @param parameters all that the request may have, the selector included
   */
  record Url<R>(
      String method,
      String selector,
      boolean isSwitch,
      List<String> parameters,
      Responder<R> responder) {
    boolean isSelected(Request request) {
      return isSwitch ? request.isSet(selector) : request.has(selector);
    }
  }

  static <R> TreeOperation<R> op(String name, BiFunction<Key, Operands, Command<R>> command) {
    return new TreeOperation<>(name, command, true, null);
  }

  /** Leaves the result out of a transaction's reply, for a command that gives only a revision. */
  TreeOperation<R> silent() {
    return new TreeOperation<>(name, command, false, url);
  }

  /**
   * Offers the operation on {@code /v1/tree} too.
   *
   * @param form a method and any selector: "PUT", "POST ?pop", or with a value "POST ?incr="
   * @param parameters the further parameters that it takes
   */
  TreeOperation<R> at(String form, Responder<R> responder, String... parameters) {
    String[] parts = form.split(" \\?", -1);
    String selector = parts.length == 1 ? "" : parts[1].replace("=", "");
    List<String> allowed = new ArrayList<>(List.of(parameters));
    if (!selector.isEmpty()) {
      allowed.add(0, selector);
    }
    Url<R> offered = new Url<>(parts[0], selector, !form.endsWith("="), allowed, responder);
    return new TreeOperation<>(name, command, showsResult, offered);
  }

  /** Answers a request on {@code /v1/tree} that has selected this operation. */
  Answer answer(Request request) {
    Key key = request.key();
    return requireNonNull(url)
        .responder()
        .answer(request, key, command.apply(key, new Operands.InUrl(request)));
  }
}
