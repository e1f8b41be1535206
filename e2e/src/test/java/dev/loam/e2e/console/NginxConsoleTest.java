package dev.loam.e2e.console;

import dev.loam.e2e.Extras;
import dev.loam.e2e.Nginx;
import dev.loam.e2e.Sandbox;
import java.io.IOException;
import java.net.URI;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The console over TLS, behind the nginx of the manual. */
@Tag("ci") // It repeats ConsoleTest.
class NginxConsoleTest implements ConsoleContract {
  @RegisterExtension static final Site SITE = new Site(Browser::chromium, NginxConsoleTest::start);

  private static URI start(Sandbox box, URI upstream) throws IOException {
    Extras.assume("nginx", "openssl");
    box.bash(
            "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout key.pem -out cert.pem")
        .ok();
    String secure = "listen 8080 ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;";
    String block = Nginx.manualsBlock().replace("listen 8080;", secure);
    return URI.create("https://" + Nginx.start(box, block, upstream));
  }
}
