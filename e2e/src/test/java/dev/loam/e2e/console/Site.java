package dev.loam.e2e.console;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Value;
import dev.loam.e2e.LoamServer;
import dev.loam.e2e.Sandbox;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * A server, a {@link ReplyGate} in front of it, and a browser that is signed in. A test takes the
 * site and its browser as parameters.
 */
final class Site
    implements BeforeEachCallback, AfterEachCallback, AfterAllCallback, ParameterResolver {
  static final String SELECTED = ".row[aria-selected=true]";
  static final String CONFIRM = "dialog [name=confirm]";
  static final String PROBLEM = "dialog .problem";

  /** Starts whatever stands between the browser and the proxy, and returns its address. */
  interface Front {
    URI start(Sandbox box, URI proxy) throws IOException;
  }

  private final Function<Sandbox, Browser> launcher;
  private final Front front;
  private Sandbox box;
  private Browser browser;
  private LoamServer server;
  private ReplyGate proxy;
  private URI uri;

  Site(Function<Sandbox, Browser> launcher, Front front) {
    this.launcher = launcher;
    this.front = front;
  }

  Site(Function<Sandbox, Browser> launcher) {
    this(launcher, (box, proxy) -> proxy);
  }

  /** Not before all: a skip there is reported as no test at all, and would go unnoticed. */
  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    box = box == null ? new Sandbox() : box;
    if (browser == null) {
      browser = launcher.apply(box);
      server = LoamServer.start(box, "--sign-in-link");
      proxy = new ReplyGate(server.uri());
      uri = front.start(box, proxy.uri());
      browser.open(link());
      browser.sees("#remark", "The store is empty");
      assertThat(browser.url()).isEqualTo(uri + "/#tree");
      assertThat(server.running().out() + server.running().err()).doesNotContain(server.token());
    }
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    if (uri != null) {
      if (context.getExecutionException().isPresent()) {
        browser.photograph("failed-" + context.getRequiredTestMethod().getName());
      }
      proxy.mend();
      useToken(server.token());
      assertThat(browser.complaints()).isEmpty();
    }
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    try (Sandbox closedLast = box;
        ReplyGate closedNext = proxy) {
      if (browser != null) {
        browser.close();
      }
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    return type == Site.class || type == Browser.class;
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Site.class ? this : browser;
  }

  Sandbox box() {
    return box;
  }

  ReplyGate proxy() {
    return proxy;
  }

  String token() {
    return server.token();
  }

  /** Returns the sign-in link, which the first test has spent. */
  String link() {
    return linkOf(server).replace(server.uri().toString(), uri.toString());
  }

  static String linkOf(LoamServer server) {
    String printed = server.running().awaitOutput("\nconsole ").out();
    return printed.split("\nconsole ", -1)[1].strip();
  }

  /** Leaves the console, and gives the tab this token and nothing else. */
  void useToken(String token) {
    browser.open(uri + "/console/theme.css");
    browser.evaluate(
        "(sessionStorage.clear(), sessionStorage.setItem('loam-token', '%s'))".formatted(token));
  }

  /** Loads the console at a fragment, and waits until it has read. */
  void show(String fragment) {
    browser.open(uri + "/#" + fragment);
    browser.sees("#status", "live");
  }

  /** Goes to a fragment within the page that is loaded. */
  void go(String fragment) {
    browser.evaluate("location.hash = " + Value.of(fragment).toJson());
  }

  /** Makes the page's clock race, so that it soon stops resending a request that gets no reply. */
  void hurry() {
    browser.evaluate("(performance.now = () => Date.now() * 100, null)");
  }

  void put(String path, String json) {
    send("PUT", "/v1/tree/" + path, json);
  }

  /** Stores an object whose member {@code m00007} holds 7, and so on. */
  void putWide(String path, int count) {
    put(
        path,
        IntStream.range(0, count)
            .mapToObj(i -> "\"m%05d\":%d".formatted(i, i))
            .collect(joining(",", "{", "}")));
  }

  /** Returns a key's JSON, or "missing". */
  String get(String path) {
    HttpResponse<String> response = server.send("GET", "/v1/tree/" + path, "");
    return response.statusCode() == 404 ? "missing" : response.body();
  }

  void awaitValue(String path, String json) {
    Browser.eventually(() -> assertThat(get(path)).isEqualTo(json));
  }

  void expire(String path) {
    send("POST", "/v1/tree/" + path + "?expire=1ms", "");
    awaitValue(path, "missing");
  }

  /** Creates a token on the terms of {@code POST /v1/tokens}, and returns its secret. */
  String newToken(String terms) {
    return Value.parse(send("POST", "/v1/tokens", terms)).fetch("token").asString();
  }

  String send(String method, String path, String body) {
    HttpResponse<String> response = server.send(method, path, body);
    assertThat(response.statusCode()).as(response.body()).isLessThan(300);
    return response.body();
  }
}
