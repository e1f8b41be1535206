package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loam.Ports;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.regex.Pattern;

/** A real nginx in a {@link Sandbox}, as a reverse proxy. */
public final class Nginx {
  private static final Pattern BLOCK = Pattern.compile("```nginx\n(.*?)```", Pattern.DOTALL);

  private Nginx() {}

  /** Returns the server block that the manual recommends. */
  public static String manualsBlock() throws IOException {
    String manual = Files.readString(Sandbox.PROJECT.resolve("docs/server.md"));
    return BLOCK.matcher(manual).results().findFirst().orElseThrow().group(1);
  }

  /** Starts nginx with a server block for the usual ports, and returns its host and port. */
  public static String start(Sandbox box, String block, URI upstream) {
    String address = "127.0.0.1:" + Ports.free();
    String site =
        block
            .replace("listen 8080", "listen " + address)
            .replace("127.0.0.1:7373", upstream.getAuthority());
    box.write(
        "nginx.conf",
        """
        daemon off; master_process off; pid nginx.pid;
        events {}
        http {
          access_log off;
          client_body_temp_path body; proxy_temp_path proxy;
          fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
          %s
        }
        """
            .formatted(site));
    Running nginx = box.startBash("exec nginx -e stderr -p \"$PWD\" -c nginx.conf");
    await()
        .atMost(Running.PATIENCE)
        .until(
            () -> !nginx.process().isAlive() || Files.exists(box.directory().resolve("nginx.pid")));
    assertThat(nginx.err()).isEmpty();
    return address;
  }
}
