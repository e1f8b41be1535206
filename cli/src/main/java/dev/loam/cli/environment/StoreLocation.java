package dev.loam.cli.environment;

import dev.loam.LoamException;
import dev.loam.Settings;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.query.Option;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.config.Configuration;
import dev.loam.internal.embedded.Embedded;
import dev.loam.internal.remote.LocalServerQuery;
import dev.loam.internal.remote.Remote;
import java.io.File;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where the store is: as the options say, else the environment, else the configuration file. */
public final class StoreLocation {
  private final QueryLine line;
  private final Map<String, String> environment;
  private final Configuration configuration;
  private final boolean isServer;

  /** The directory, or the servers' URLs. */
  private final String place;

  public StoreLocation(QueryLine line, Map<String, String> environment) {
    this.line = line;
    this.environment = environment;
    this.configuration = new Configuration(environment);
    String server = line.value(Option.SERVER);
    String store = line.value(Option.STORE);
    if (server == null && store == null) {
      boolean namesStore = configuration.variable("LOAM_STORE") != null;
      server = configuration.variable("LOAM_SERVER");
      server = server != null || namesStore ? server : configuration.setting("server");
    }
    isServer = server != null;
    if (server != null) {
      place = server;
    } else {
      place =
          store != null
              ? Configuration.checkedPath(Option.STORE.spelling(), store)
              : configuration.defaultStore().toString();
    }
  }

  public boolean isServer() {
    return isServer;
  }

  /** Returns the store's directory, for what cannot be done through a server. */
  public Path directory() {
    if (isServer) {
      throw LoamException.invalid("this works only on a store's own files; give --store DIR");
    }
    return Path.of(place);
  }

  /** Opens the store for a command that ends soon. */
  public Backend openBriefly() {
    return isServer ? connect() : Embedded.openBriefly(Path.of(place));
  }

  /** Returns the way through the store's server, if there is one and it is the quicker way. */
  public @Nullable LocalServerQuery shortcut() {
    File socket = new File(place, Remote.SOCKET_FILE);
    return !isServer && socket.exists() && Embedded.hasLongTail(directory())
        ? shortcut(socket.toPath())
        : null;
  }

  public LocalServerQuery shortcut(Path socket) {
    return new LocalServerQuery(socket, new Files());
  }

  private final class Files implements Supplier<Backend> {
    @Override
    public Backend get() {
      return openBriefly();
    }
  }

  /** Opens the store for a command that writes much, or may run for long. */
  public Backend open() {
    return isServer ? connect() : Embedded.open(Path.of(place), Settings.DEFAULTS);
  }

  /** Opens the store for an import of several commits. */
  public Backend openToLoad() {
    return isServer ? connect() : Embedded.openToLoad(Path.of(place));
  }

  /** Refuses a directory that is not there, where taking it for an empty store would mislead. */
  public StoreLocation existing() {
    if (!isServer && !new File(place).exists()) {
      throw new LoamException(LoamException.Kind.UNAVAILABLE, "there is no store at " + place);
    }
    return this;
  }

  private Backend connect() {
    List<URI> servers = new ArrayList<>();
    for (String url : place.split(",", -1)) {
      try {
        servers.add(new URI(url.contains("://") ? url.strip() : "http://" + url.strip()));
      } catch (URISyntaxException e) {
        String message = Value.of(url) + " is not a server's URL, such as http://127.0.0.1:7373";
        throw new LoamException(LoamException.Kind.INVALID, message, e);
      }
    }
    String caFile = line.value(Option.CA_FILE);
    caFile = caFile != null ? caFile : configuration.variable("LOAM_CA_FILE");
    caFile = caFile != null ? caFile : settingForThisServer("ca-file");
    return Remote.connect(servers, token(), caFile == null ? null : Path.of(caFile));
  }

  private @Nullable String token() {
    String file = line.value(Option.TOKEN_FILE);
    String token = environment.getOrDefault("LOAM_TOKEN", "");
    if (file == null && !token.isEmpty()) {
      return token;
    }
    file = file != null ? file : configuration.variable("LOAM_TOKEN_FILE");
    file = file != null ? file : settingForThisServer("token-file");
    return file != null
        ? Configuration.text(new File(file)).strip()
        : settingForThisServer("token");
  }

  /** The token that the file gives for one server is never sent to another. */
  private @Nullable String settingForThisServer(String name) {
    String server = configuration.setting("server");
    return server == null || server.equals(place) ? configuration.setting(name) : null;
  }
}
