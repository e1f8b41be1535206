package dev.loam.e2e.console;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The console in Firefox. */
@Tag("ci") // It repeats ConsoleTest, and needs a driver that Debian lacks.
class FirefoxConsoleTest implements ConsoleContract {
  @RegisterExtension static final Site SITE = new Site(Browser::firefox);
}
