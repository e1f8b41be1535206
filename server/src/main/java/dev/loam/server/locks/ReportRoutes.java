package dev.loam.server.locks;

import dev.loam.LoamException;
import dev.loam.PastRun;
import dev.loam.StepStatus;
import dev.loam.Value;
import dev.loam.When;
import dev.loam.internal.commands.steps.JobReports;
import dev.loam.internal.steps.StepQueries;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import dev.loam.server.http.Route;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells how steps fare: their status, and their last runs. */
public final class ReportRoutes {
  private static final int DEFAULT_STEPS = 1_000;
  private static final int MAX_STEPS = 10_000;

  private ReportRoutes() {}

  public static List<Route> routes() {
    return List.of(
        new Route("GET", "/v1/status/{key}", ReportRoutes::status),
        new Route("GET", "/v1/runs/{key}", ReportRoutes::runs));
  }

  private static Answer status(Request request) {
    request.allowParameters("failed", "since", "limit");
    int limit = limit(request.parameter("limit"));
    When since = Optional.ofNullable(request.parameter("since")).map(When::parse).orElse(null);
    return new Answer.Blocking(
        () -> {
          long nowMillis = request.execute(new JobReports.Now());
          JobReports.Status wanted =
              JobReports.Status.of(
                  request.key(), request.isSet("failed"), since, nowMillis, limit + 1);
          List<StepStatus> rows = StepQueries.status(request::execute, wanted);
          Value steps = Value.list(rows.stream().limit(limit).map(StepStatus::toValue).toList());
          return Response.json(
              200, Value.object(Map.of("steps", steps, "more", Value.of(rows.size() > limit))));
        });
  }

  private static int limit(@Nullable String text) {
    int limit =
        text == null ? DEFAULT_STEPS : text.matches("[0-9]{1,5}") ? Integer.parseInt(text) : 0;
    if (limit < 1 || limit > MAX_STEPS) {
      throw LoamException.invalid("limit must be a whole number from 1 to " + MAX_STEPS);
    }
    return limit;
  }

  private static Answer runs(Request request) {
    request.allowParameters();
    return new Answer.Blocking(
        () -> {
          List<PastRun> runs = StepQueries.runs(request::execute, request.key());
          Value shown = Value.list(runs.stream().map(PastRun::toValue).toList());
          return Response.json(200, Value.object(Map.of("runs", shown)));
        });
  }
}
