package dev.loam.server.api;

import static java.util.Objects.requireNonNull;

import dev.loam.server.http.Answer;
import dev.loam.server.http.Request;
import dev.loam.server.http.Route;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The operations that one HTTP method offers on {@code /v1/tree}, chosen by their selectors. */
final class TreeMethod {
  @SuppressWarnings("ArrayRecordComponent") // The array is made once and only passed on.
  private record Choice(TreeOperation.Url<?> url, String[] parameters, Route.Handler handler) {}

  private final List<Choice> choices = new ArrayList<>();
  private final String[] defaultParameters;
  private final Route.Handler byDefault;

  /**
   * Collects a method's operations from {@link TreeOperations}.
   *
   * @param fallback serves a request without a selector, if no operation does
   * @param others the selectors that the caller has looked for itself
   */
  TreeMethod(String method, Route.@Nullable Handler fallback, String... others) {
    // The selectors are listed too, so that the refusal of a misspelt one names them.
    List<String> allowed = new ArrayList<>(List.of(others));
    for (TreeOperation<?> operation : TreeOperations.ALL) {
      TreeOperation.Url<?> url = operation.url();
      if (url == null || !url.method().equals(method)) {
        continue;
      }
      if (url.selector().isEmpty()) {
        allowed.addAll(0, url.parameters());
        fallback = operation::answer;
      } else {
        allowed.add(url.selector());
        choices.add(new Choice(url, url.parameters().toArray(new String[0]), operation::answer));
      }
    }
    defaultParameters = allowed.toArray(new String[0]);
    byDefault = requireNonNull(fallback, method);
  }

  Answer answer(Request request) {
    for (int i = 0; i < choices.size(); i++) {
      Choice choice = choices.get(i);
      if (choice.url.isSelected(request)) {
        request.allowParameters(choice.parameters);
        return choice.handler.handle(request);
      }
    }
    request.allowParameters(defaultParameters);
    return byDefault.handle(request);
  }
}
