package dev.loam.e2e.console;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Ports;
import dev.loam.e2e.Extras;
import dev.loam.e2e.Running;
import dev.loam.e2e.Sandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.ImmutableCapabilities;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.logging.LoggingPreferences;
import org.openqa.selenium.remote.RemoteWebDriver;

/**
 * A headless browser from the PATH. It can reach loopback and nothing else, and downloads into its
 * sandbox.
 */
final class Browser implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final Pattern FAILED_REQUEST =
      Pattern.compile("responded with a status of (4..|50[234])|net::ERR_");

  private final RemoteWebDriver driver;
  private final Supplier<List<String>> complaints;

  private Browser(RemoteWebDriver driver, Supplier<List<String>> complaints) {
    this.driver = driver;
    this.complaints = complaints;
  }

  /** Starts Chromium, or skips the test where there is none. */
  static Browser chromium(Sandbox box) {
    Extras.assume("chromium", "chromedriver");
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(box.bash("command -v chromium").out().strip())
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--lang=en-US");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    options.setAcceptInsecureCerts(true);
    options.setExperimentalOption(
        "prefs", Map.of("download.default_directory", box.directory().toString()));
    LoggingPreferences logs = new LoggingPreferences();
    logs.enable(LogType.BROWSER, Level.WARNING);
    options.setCapability(ChromeOptions.LOGGING_PREFS, logs);
    // Given the driver's path, Selenium downloads nothing.
    Path executable = Path.of(box.bash("command -v chromedriver").out().strip());
    ChromeDriver driver =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(executable.toFile()).build(),
            options);
    Browser browser =
        new Browser(
            driver,
            () ->
                driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                    .map(LogEntry::getMessage)
                    .filter(message -> !FAILED_REQUEST.matcher(message).find())
                    .toList());
    browser.resize(1100, 640);
    return browser;
  }

  /** Starts Firefox, or skips the test where there is none. */
  static Browser firefox(Sandbox box) {
    Extras.assume("firefox-esr", "geckodriver");
    int port = Ports.free();
    Running gecko =
        box.startBash("mkdir -p ~ && exec geckodriver --port %d 2>&1".formatted(port))
            .awaitOutput("Listening on");
    Map<String, Object> options =
        Map.of(
            "binary", box.bash("command -v firefox-esr").out().strip(),
            "args", List.of("-headless"),
            "prefs",
                Map.of(
                    "network.dns.disabled",
                    true,
                    "network.proxy.type",
                    0,
                    "browser.download.folderList",
                    2,
                    "browser.download.dir",
                    box.directory().toString(),
                    "browser.download.alwaysOpenPanel",
                    false));
    RemoteWebDriver driver;
    try {
      driver =
          new RemoteWebDriver(
              URI.create("http://127.0.0.1:" + port).toURL(),
              new ImmutableCapabilities("browserName", "firefox", "moz:firefoxOptions", options),
              /* enableTracing= */ false);
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
    // Firefox offers no log to its driver, but prints the errors of scripts.
    return new Browser(
        driver,
        () -> gecko.out().lines().filter(line -> line.contains("JavaScript error: http")).toList());
  }

  /** Loads a page afresh, also if only its fragment differs. */
  void open(String url) {
    if (url().split("#", -1)[0].equals(url.split("#", -1)[0])) {
      driver.get("about:blank");
    }
    driver.get(url);
  }

  void reload() {
    driver.navigate().refresh();
  }

  String url() {
    return requireNonNull(driver.getCurrentUrl());
  }

  /** Sets the size of the page, in Chromium. */
  void resize(int width, int height) {
    ((ChromeDriver) driver)
        .executeCdpCommand(
            "Emulation.setDeviceMetricsOverride",
            Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  /** Returns what a script's expression gives, as text. */
  String evaluate(String expression) {
    return String.valueOf(driver.executeScript("return " + expression));
  }

  /** Waits until an element shows each of some texts. */
  void sees(String selector, String... texts) {
    eventually(() -> assertThat(text(selector)).contains(texts));
  }

  /** Waits until a script's expression is true. */
  void finds(String expression) {
    eventually(() -> assertThat(evaluate(expression)).as(expression).isEqualTo("true"));
  }

  /** Waits until an element is hidden or shows no text. */
  void seesNo(String selector) {
    eventually(() -> assertThat(text(selector)).isEmpty());
  }

  /** Returns what a field holds. */
  String value(String selector) {
    return String.valueOf(find(selector).getDomProperty("value"));
  }

  /** Returns the text of an element, which is empty while it is hidden. */
  String text(String selector) {
    return String.valueOf(
        driver.executeScript(
            "const found = document.querySelector(arguments[0]);"
                + " return found?.checkVisibility() ? found.innerText : ''",
            selector));
  }

  /** Clicks an element once it is there and enabled. */
  void click(String selector) {
    eventually(() -> find(selector + ":not([aria-disabled])").click());
  }

  /** Clicks the first button or link with a label inside an element. */
  void click(String selector, String label) {
    By labelled =
        By.xpath(".//*[self::a or self::button][.='%s' and not(@aria-disabled)]".formatted(label));
    eventually(() -> find(selector).findElement(labelled).click());
  }

  /** Replaces what a field holds. */
  void fill(String selector, String text) {
    eventually(() -> find(selector).clear());
    find(selector).sendKeys(text);
  }

  /** Types into whatever has the focus. */
  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  void pressControlEnter() {
    new Actions(driver).keyDown(Keys.CONTROL).sendKeys(Keys.ENTER).keyUp(Keys.CONTROL).perform();
  }

  /** Returns the errors of the page's scripts, and its breaches of the security policy. */
  List<String> complaints() {
    return complaints.get();
  }

  /** Leaves a picture in {@code target/console}, for people to look at. */
  void photograph(String name) throws IOException {
    Path directory = Files.createDirectories(Path.of("target", "console"));
    Files.write(directory.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
  }

  static void eventually(ThrowingRunnable assertion) {
    Awaitility.await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(25))
        .ignoreExceptionsInstanceOf(WebDriverException.class)
        .untilAsserted(assertion);
  }

  private WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  @Override
  public void close() {
    driver.quit();
  }
}
