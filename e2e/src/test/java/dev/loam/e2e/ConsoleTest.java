package dev.loam.e2e;

import static dev.loam.e2e.Browser.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Value;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.http.HttpResponse;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.openqa.selenium.Keys;

/** The console in a real browser. The tests share one server, and each has keys of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ConsoleTest {
  private static final String SELECTED = ".row[aria-selected=true]";

  @AutoClose private Browser browser;
  @AutoClose private final Sandbox box = new Sandbox();
  @AutoClose private ServerSocket receiver;
  private LoamServer server;
  private String link;

  /** Not before all: a skip there is reported as no test at all, and would go unnoticed. */
  @BeforeEach
  void startOnce() throws IOException {
    if (browser == null) {
      signInByTheLink();
    }
  }

  private void signInByTheLink() throws IOException {
    browser = new Browser(box);
    receiver = loopbackSocket();
    server = LoamServer.start(box, "--sign-in-link");
    link = linkOf(server);
    browser.open(link);
    browser.sees("#remark", "The store is empty");
    assertThat(browser.url()).isEqualTo(server.uri() + "/#tree");
    assertThat(server.running().out() + server.running().err()).doesNotContain(server.token());
  }

  @AfterEach
  void noScriptHasFailedAndNoPolicyWasBroken() {
    if (browser != null) {
      assertThat(browser.complaints()).isEmpty();
    }
  }

  @Test
  void aSpentLinkAsksForATokenAndALimitedOneSeesOnlyItsPart() {
    put("team/a", "1");
    put("private", "2");
    String limited = box.loam("team", "--token-create", "--read-only").out().strip();
    show("tree");
    browser.click("#sign-out");
    browser.sees("#sign-in", "Token");
    browser.open(link);
    browser.sees("#sign-in-problem", "works once");
    browser.fill("#token", "wrong" + Keys.ENTER);
    browser.sees("#sign-in-problem", "token is wrong");
    browser.fill("#token", limited + Keys.ENTER);
    browser.sees("#tree", "team", "1 member");
    assertThat(browser.text("#app")).contains("read-only").doesNotContain("private", "Delete");
    browser.click("#sign-out");
    browser.sees("#sign-in", "Token");
    browser.fill("#token", server.token() + Keys.ENTER);
    browser.sees("#tree", "private");
  }

  @Test
  void pagesThroughAWideObjectByKeyboard() {
    put(
        "wide",
        IntStream.range(0, 20_000)
            .mapToObj(i -> "\"m%05d\":%d".formatted(i, i))
            .collect(joining(",", "{", "}")));
    show("tree/wide");
    browser.sees(SELECTED, "wide", "members");
    browser.press(Keys.ARROW_RIGHT);
    browser.sees("#tree", "m00049");
    assertThat(browser.text("#tree")).doesNotContain("m00050");
    browser.sees("#remark", "too large");
    browser.press(Keys.PAGE_DOWN);
    browser.sees(SELECTED, "m00050");
    browser.press(Keys.ARROW_DOWN);
    browser.sees("#value", "51");
    browser.fill(".pager input", "m1999" + Keys.ENTER);
    browser.sees("#tree", "m19990", "m19999");
    show("tree/wide/m12345");
    browser.sees(SELECTED, "m12345");
  }

  @Test
  void showsChangesAsTheyHappenAndCountsDown() {
    put("live/visit?idle=1h", "1");
    String stat = send("GET", "/v1/tree/live/visit?stat", "");
    show("tree/live/visit");
    browser.sees(SELECTED, "visit", " left");
    box.loam("live", "fresh", "=", "from the shell");
    browser.sees("#tree", "from the shell");
    assertThat(send("GET", "/v1/tree/live/visit?stat", "")).isEqualTo(stat);
    eventually(
        () ->
            assertThat(
                    Double.parseDouble(
                        browser.evaluate(
                            "document.querySelector('%s').style.getPropertyValue('--life')"
                                .formatted(SELECTED))))
                .isStrictlyBetween(0.5, 1.0));
    send("POST", "/v1/tree/live/visit?expire=1ms", "");
    browser.sees("#remark", "nothing at this key");
  }

  @Test
  void anEditKeepsNumbersExactAndNoticesAConflict() {
    String exact = "{\"big\":123456789012345678901234567890,\"price\":1.10";
    put("edited", exact + "}");
    show("tree/edited");
    browser.sees("#value", "123456789012345678901234567890", "1.10");
    browser.press("e");
    browser.fill("#draft", "{oops");
    browser.click("#save");
    browser.sees("#edit-problem", "not JSON");
    browser.fill("#draft", exact + ",\"who\":\"me\"}");
    put("edited/who", "\"them\"");
    browser.sees("#conflict", "has changed");
    browser.click("#save");
    browser.sees("#edit-problem", "Not saved");
    assertThat(send("GET", "/v1/tree/edited/who", "")).isEqualTo("\"them\"");
    browser.click("#overwrite");
    browser.sees("#value", "\"me\"");
    assertThat(send("GET", "/v1/tree/edited", "")).isEqualTo(exact + ",\"who\":\"me\"}");
  }

  @Test
  void addsAndDeletesANameThatNoUrlCanHold() {
    put("dots/kept", "1");
    show("tree/dots");
    browser.sees(SELECTED, "dots");
    browser.press("a");
    browser.fill("dialog [name=member]", "..");
    browser.fill("dialog [name=json]", "9007199254740993");
    browser.click("dialog [name=confirm]");
    browser.sees(SELECTED, "..", "9007199254740993");
    browser.click("#expire:enabled");
    browser.click("dialog option[value=ttl]");
    browser.click("dialog [name=confirm]");
    browser.sees("#facts", "ttl 1h");
    browser.click("#delete");
    browser.click("dialog [name=confirm]");
    browser.sees(SELECTED, "dots", "1 member");
    eventually(() -> assertThat(send("GET", "/v1/tree/dots", "")).isEqualTo("{\"kept\":1}"));
  }

  @Test
  void storedTextIsNeverMarkup() {
    String markup = "<img src=x onerror=alert(1)>";
    put("markup", "{%1$s:%1$s}".formatted(Value.of(markup).toJson()));
    show("tree");
    browser.sees("#tree", "markup");
    browser.press("/");
    browser.fill("#search-text", "ONERROR" + Keys.ENTER);
    browser.sees("#hits", markup);
    browser.click("#hits a");
    browser.sees(SELECTED, markup);
    browser.sees("#value", markup);
    browser.press(":", "markup '" + markup + "'", Keys.ENTER);
    browser.sees("#output > div > div", markup);
    assertThat(browser.evaluate("document.querySelectorAll('main img, footer img').length"))
        .isEqualTo("0");
  }

  @Test
  void theQueryLineSplitsWordsAsAShellDoes() {
    show("tree");
    browser.sees("#status", "live");
    browser.press(":", "words = a\\ b '' \"c\\\"d\" $'e\\nf' g#h # remark", Keys.ENTER);
    browser.sees("#output", "(no output)");
    assertThat(send("GET", "/v1/tree/words", ""))
        .isEqualTo("[\"a b\",\"\",\"c\\\"d\",\"e\\nf\",\"g#h\"]");
    browser.press("words --nonsense", Keys.ENTER);
    browser.sees("#output .problem", "no option or operator");
    browser.press("loam pasted --incr 4321", Keys.ENTER);
    browser.sees("#output > div:last-child > div", "4321");
    assertThat(send("GET", "/v1/tree/pasted", "")).isEqualTo("4321");
  }

  @Test
  void pastedLinesRunInTurnUntilOneIsRefused() {
    show("tree");
    browser.sees("#status", "live");
    browser.press(":");
    String pasted =
        """
        $ loam lines a = $'\\U0001F600'
        # a remark
        lines b = 2
        lines c = 'open
        lines d = 4
        """;
    browser.evaluate(
        "document.execCommand('insertText', false, " + Value.of(pasted).toJson() + ")");
    browser.press(Keys.ENTER);
    browser.sees("#output > div:last-child .problem", "ends inside quotes", "were not run");
    assertThat(send("GET", "/v1/tree/lines", "")).isEqualTo("{\"a\":\"😀\",\"b\":\"2\"}");
  }

  @Test
  void showsTopicsLocksTheClusterAndCharts() throws IOException {
    String hook = "http://127.0.0.1:" + receiver.getLocalPort() + "/hook";
    send("PUT", "/v1/topics/orders?subscriber=" + hook, "");
    send("POST", "/v1/locks/nightly/backup", "{\"holder\":\"db-1\",\"lease\":\"10m\"}");
    show("topics/news");
    browser.sees("#subscribers", "orders", hook);
    browser.sees("#listening", "Listening to news");
    browser.fill("#message", "{\"id\":9007199254740993}" + Keys.ENTER);
    browser.sees("#messages", "{\"id\":9007199254740993}");
    browser.photograph("topics");
    browser.press(Keys.ESCAPE, "4");
    browser.sees("#locks", "nightly backup", "db-1", " left");
    browser.photograph("locks");
    browser.press("5");
    browser.sees("#members", "stands alone");
    browser.press("6");
    eventually(() -> assertThat(browser.text("#charts")).containsPattern("median [0-9.,]+ ms"));
    assertThat(browser.text("#charts")).containsPattern("all [0-9.,]+/s").doesNotContain("NaN");
  }

  @Test
  void opensOnANodeThatLacksAMajority() throws IOException {
    int raftPort;
    try (ServerSocket free = loopbackSocket()) {
      raftPort = free.getLocalPort();
    }
    try (Sandbox other = new Sandbox();
        ServerSocket silent = loopbackSocket()) {
      String peers =
          "--peers=n1=127.0.0.1:%d,n2=127.0.0.1:%d".formatted(raftPort, silent.getLocalPort());
      browser.open(
          linkOf(LoamServer.start(other, "--node=n1", peers, "--bootstrap", "--sign-in-link")));
      browser.click("nav a[href='#cluster']");
      browser.sees("#cluster-facts", "n1", "none");
      browser.sees("#members", "n2", "127.0.0.1:" + silent.getLocalPort());
      browser.sees("#status", "stale");
      show("tree");
    }
  }

  @Test
  void fitsANarrowScreenInLightAndDark() throws IOException {
    put("looks/" + "long".repeat(30) + "?ttl=1h", Value.of("text ".repeat(99)).toJson());
    show("tree/looks/" + "long".repeat(30));
    browser.sees("#value", "text text");
    String background = "getComputedStyle(document.body).backgroundColor";
    browser.click("#theme");
    String dark = browser.evaluate(background);
    browser.photograph("dark");
    browser.click("#theme");
    assertThat(browser.evaluate(background)).isNotEqualTo(dark);
    browser.resize(360, 720);
    browser.photograph("narrow");
    String overflowing =
        browser.evaluate(
            "[...document.querySelectorAll('html, main, #tree, #inspector')]"
                + ".filter(each => each.scrollWidth > each.clientWidth).map(each => each.tagName)");
    browser.resize(1100, 640);
    assertThat(overflowing).isEqualTo("[]");
  }

  private static String linkOf(LoamServer server) {
    String printed = server.running().awaitOutput("\nconsole ").out();
    return printed.split("\nconsole ", -1)[1].strip();
  }

  private static ServerSocket loopbackSocket() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  }

  private void show(String fragment) {
    browser.open(server.uri() + "/#" + fragment);
  }

  private void put(String path, String json) {
    send("PUT", "/v1/tree/" + path, json);
  }

  private String send(String method, String path, String body) {
    HttpResponse<String> response = server.send(method, path, body);
    assertThat(response.statusCode()).as(response.body()).isLessThan(300);
    return response.body();
  }
}
