package dev.loam.server.http;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Bugs;
import dev.loam.internal.commands.retry.WriteOutcome;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.ReadPostponedException;
import dev.loam.internal.value.Limits;
import dev.loam.server.access.Caller;
import dev.loam.server.audit.AuditTrail;
import dev.loam.server.net.PendingRequest;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One HTTP request, from its head to its response. */
final class Exchange extends PendingRequest implements Authentication.Applicant {
  private static final Logger LOG = LoggerFactory.getLogger(Exchange.class);

  private final HttpConnection connection;
  private final HttpListener listener;
  private final HttpRequest head;
  private final int headBytes;
  private final long startNanos = System.nanoTime();
  private final String corsHeaders;
  private final @Nullable AuditTrail trail;

  private @Nullable Target target;
  private Router.@Nullable Resource resource;
  private @Nullable Route route;
  private @Nullable Caller caller;
  private @Nullable Request request;
  private @Nullable Answer answer;
  private @Nullable Idempotency idempotency;
  private int expectedBytes;
  private boolean hasArrived;
  private boolean isHandled;
  private boolean owesContinue;
  private boolean isAbandoned;

  /** The next answer, as computed by a worker. It is read only after that worker has completed. */
  private @Nullable Answer successor;

  private @Nullable ResponseStream stream;
  private @Nullable EventStream events;
  private @Nullable ChangeWait changeWait;

  Exchange(HttpConnection connection, HttpRequest head, int headBytes) {
    super(connection);
    this.headBytes = headBytes;
    this.connection = connection;
    this.listener = connection.listener;
    this.head = head;
    this.corsHeaders = listener.originAndTokenCheck.cors().headersFor(head);
    this.trail = listener.services.trail(listener.name, connection.channel());
  }

  /**
   * Checks the head and authenticates the caller, so that an unauthenticated body is never
   * buffered.
   */
  void admit() {
    try {
      HeadChecks.checkFraming(head);
      long announcedBytes = HttpUtil.getContentLength(head, 0L);
      listener.checkBody(announcedBytes);
      expectedBytes =
          HttpUtil.isTransferEncodingChunked(head) ? Limits.COMMIT_BYTES : (int) announcedBytes;
    } catch (Problem | LoamException e) {
      answer = Problem.responseTo(e);
      connection.cutShort(this);
      return;
    }
    try {
      Target asked = Target.parse(head.uri());
      target = asked;
      resource = listener.router.find(asked.path());
      route = resource.route(head.method().name());
      listener.originAndTokenCheck.checkSite(head, target, connection.channel());
      owesContinue = HttpUtil.is100ContinueExpected(head);
      HeadChecks.checkContent(head);
      answer = listener.originAndTokenCheck.cors().preflight(head);
      if (listener.originAndTokenCheck.hasTicket(head, asked)) {
        target = Tickets.withoutTicket(asked);
      }
      if (answer == null) {
        Authentication.start(connection, head, asked, route, trail, this);
      }
    } catch (RuntimeException e) {
      refuse(e);
    }
  }

  @Override
  public void accept(Caller identified) {
    caller = identified;
  }

  /**
   * Answers with an error, without calling the route. A short body is read and discarded, so that
   * the connection can stay open.
   */
  @Override
  public void refuse(RuntimeException failure) {
    Response refusal = Problem.responseTo(failure);
    answer = refusal;
    auditRefusal(refusal.status());
    if (owesContinue || expectedBytes > SMALL_BYTES) {
      connection.cutShort(this);
    }
  }

  /** Takes a piece of the body. */
  void take(HttpContent piece) {
    int length = piece.content().readableBytes();
    try {
      if (piece.decoderResult().isFailure()) {
        throw RequestDecoder.refusal(piece.decoderResult().cause());
      } else if (length > 0) {
        listener.checkBody((long) contentBytes() + length);
        append(piece.content(), length, expectedBytes);
      }
    } catch (Problem | LoamException e) {
      answer = Problem.responseTo(e);
      connection.cutShort(this);
    }
  }

  void arrived() {
    hasArrived = true;
  }

  boolean keepsAlive() {
    return HttpUtil.isKeepAlive(head);
  }

  /** Returns whether the client may follow this request with another protocol's bytes. */
  boolean asksForUpgrade() {
    String protocol = head.headers().get(HttpHeaderNames.UPGRADE);
    // Clients offer HTTP/2 and TLS in passing, and go on with HTTP/1.1 if the offer is ignored.
    // An HTTP/1.0 request's offer never counts (RFC 9110, section 7.8).
    return protocol != null
        && head.protocolVersion().minorVersion() > 0
        && protocol.regionMatches(true, 0, "loam", 0, 4);
  }

  @Override
  protected int overheadBytes() {
    return 512 + 2 * headBytes;
  }

  @Override
  protected @Nullable Order prepare() {
    if (!hasArrived) {
      if (owesContinue && caller != null && connection.isQuiet()) {
        owesContinue = false;
        Heads.write(connection.out(), Response.empty(100), "");
      }
      return null;
    }
    if (answer == null && caller != null && !isHandled) {
      isHandled = true;
      if (contentBytes() <= SMALL_BYTES) {
        answer = handle();
      } else {
        prepareOnWorker(
            () -> setSuccessor(handle()),
            (unused, failure) ->
                answer = failure == null ? successor : Problem.responseTo(failure));
      }
    }
    if (answer instanceof Answer.Run<?> run) {
      return Order.of(run.command());
    }
    return answer == null ? null : answer instanceof Response ? Order.READ : Order.ALONE;
  }

  private Answer handle() {
    try {
      request =
          new Request(
              head,
              requireNonNull(target),
              requireNonNull(resource).prefix().length(),
              takeContent(),
              requireNonNull(caller),
              listener.services.backend(),
              this);
      idempotency = Idempotency.of(listener.name, request);
      Answer decided = requireNonNull(route).handler().handle(request);
      request.checkHeeded();
      request.forgetBody();
      return decided;
    } catch (RuntimeException | Error e) {
      return Problem.responseTo(Bugs.asException(e));
    }
  }

  private @Nullable Value setSuccessor(Answer next) {
    successor = next;
    return null;
  }

  @Override
  protected void start() {
    try {
      carryOut(requireNonNull(answer));
    } catch (RuntimeException | Error e) {
      complete(null, Bugs.asException(e));
    }
  }

  private void carryOut(Answer plan) {
    if (plan instanceof Answer.Run<?> run) {
      Command<?> command = run.command();
      Command<?> once =
          idempotency != null && command.writes() ? idempotency.wrap(command) : command;
      submit(requireNonNull(caller).guard(requireNonNull(request).atItsPoint(once), this));
    } else if (plan instanceof Answer.Blocking blocking) {
      completeOnWorker(() -> setSuccessor(blocking.work().get()));
    } else if (plan instanceof Answer.Streamed streamed) {
      ResponseStream body = new ResponseStream(connection, head, this::commonHeaders);
      stream = body;
      connection.flush();
      completeOnWorker(
          () -> {
            body.fill(() -> streamed.writer().write(body));
            return setSuccessor(body.remainder());
          });
    } else if (plan instanceof Answer.Events wanted) {
      EventStream feed = new EventStream(connection, head, requireNonNull(request), wanted, this);
      events = feed;
      completeOnWorker(feed::open);
    } else if (plan instanceof Answer.Sleep sleep) {
      changeWait = new ChangeWait(connection, sleep, this);
      completeOnWorker(changeWait::open);
    } else {
      complete(null, null);
    }
    if (isAbandoned) {
      abandon();
    }
  }

  @Override
  protected void abandon() {
    isAbandoned = true;
    if (events != null) {
      events.stop();
    } else if (changeWait != null) {
      changeWait.stop();
    }
  }

  @Override
  protected boolean send(@Nullable Object result, @Nullable RuntimeException failure) {
    if (stream != null && stream.hasSent()) {
      return endStream(failure);
    } else if (events != null && failure == null) {
      return sendEvents(events);
    } else if (answer instanceof Answer.Upgrade upgrade) {
      return switchTo(upgrade);
    } else if (changeWait != null) {
      if (failure == null && changeWait.begin()) {
        return false;
      }
      changeWait.stop();
      changeWait = null;
    }
    Answer next = next(requireNonNull(answer), result, failure);
    if (next instanceof Response response) {
      respond(response);
      return true;
    }
    answer = next;
    start();
    return false;
  }

  /** Returns what follows from the outcome of an answer. */
  private Answer next(Answer done, @Nullable Object result, @Nullable RuntimeException failure) {
    if (done instanceof Answer.Run<?> run) {
      return afterRun(run, result, failure);
    } else if (failure != null) {
      return Problem.responseTo(failure);
    } else if (done instanceof Answer.Sleep sleep) {
      return isAbandoned ? sleep.ifCutShort() : sleep.then();
    }
    return done instanceof Response ? done : requireNonNull(successor);
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // The result is that of the command submitted.
  private <R> Answer afterRun(
      Answer.Run<R> run, @Nullable Object result, @Nullable RuntimeException failure) {
    Command<R> command = run.command();
    if (failure instanceof ReadPostponedException) {
      Request asked = requireNonNull(request);
      return requireNonNullElse(
          run.ifLong(), new Answer.Blocking(() -> run.responseTo(() -> asked.execute(command))));
    } else if (failure != null) {
      return run.refuse().apply(failure);
    }
    boolean isIdempotent = idempotency != null && command.writes();
    return run.responseTo(
        () -> isIdempotent ? command.decodeResult(WriteOutcome.open((Value) result)) : (R) result);
  }

  private String commonHeaders() {
    return request == null ? corsHeaders : corsHeaders + request.point.header();
  }

  private void respond(Response response) {
    String framing =
        response.hasContent() ? "Content-Length: " + response.bodyLength() + "\r\n" : "";
    if (connection.isLastReply()) {
      framing += Heads.CLOSE;
    } else if (head.protocolVersion().minorVersion() == 0) {
      framing += "Connection: keep-alive\r\n";
    }
    Heads.write(connection.out(), response, commonHeaders(), framing);
    if (response.hasContent() && !head.method().equals(HttpMethod.HEAD)) {
      response.writeBody(connection.out());
    }
    record(response.status());
  }

  /**
   * Ends a streamed response. Its status has already been sent, so a failure can only be signalled
   * by breaking the connection.
   */
  private boolean endStream(@Nullable RuntimeException failure) {
    if (failure != null) {
      record(failure instanceof UncheckedIOException ? 408 : 500);
      connection.breakOff(failure);
      return true;
    }
    Response rest = (Response) requireNonNull(successor);
    ResponseStream.writePiece(connection.out(), head, rest.body(), rest.body().length);
    ResponseStream.writeEnd(connection.out(), head);
    if (!ResponseStream.takesChunks(head)) {
      connection.dropLaterRequests();
    }
    record(rest.status());
    return true;
  }

  private boolean sendEvents(EventStream feed) {
    if (feed.hasBegun()) {
      feed.end();
      return true;
    }
    record(200);
    feed.begin(corsHeaders);
    return false;
  }

  private boolean switchTo(Answer.Upgrade upgrade) {
    String protocol = upgrade.protocol();
    if (!asksForUpgrade()
        || !head.headers().containsValue(HttpHeaderNames.UPGRADE, protocol, true)) {
      respond(
          new Problem(426, LoamException.Kind.INVALID, "this route needs Upgrade: " + protocol)
              .response()
              .with("Upgrade", protocol)
              .with("Connection", "Upgrade"));
      return true;
    }
    Heads.write(
        connection.out(), Response.empty(101).with("Upgrade", protocol), "Connection: Upgrade\r\n");
    record(101);
    requireNonNull(caller).closeOnRevocation(listener.services.backend(), connection.channel());
    connection.upgrade(upgrade.takeOver());
    return true;
  }

  /** Logs a refusal of access that came before any command, and so has no line yet. */
  private void auditRefusal(int status) {
    if (trail != null && (status == 401 || status == 403) && !trail.hasRefusal()) {
      trail.record(
          requireNonNull(resource).action(head.method().name(), requireNonNull(target)),
          AuditTrail.Outcome.DENIED);
    }
  }

  /**
   * Counts and logs the response. The log shows the route and not the path, so that users' keys
   * stay out of it.
   */
  private void record(int status) {
    listener.count(status, startNanos);
    auditRefusal(status);
    if (LOG.isDebugEnabled()) {
      boolean isKnown = route != null && requireNonNull(resource).methods().containsValue(route);
      LOG.debug(
          "{} {}", status, isKnown ? head.method() + " " + requireNonNull(route).path() : "-");
    }
  }
}
