package dev.loam.internal.commands.topics;

import static dev.loam.internal.client.BackedStore.backendOf;

import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Works through what waits for a subscriber as a courier does, but calls nobody. */
public final class Backlog {
  private static final long COURIER = 42;

  private Backlog() {}

  /** Settles a URL's first message, fails its second once, and returns the second's id. */
  public static long deliverOneAndFailOne(Store store, String url) {
    Backend backend = backendOf(store);
    long first = backend.execute(new DeliveryCommands.Claim(url, COURIER)).orElseThrow().id();
    backend.execute(new DeliveryCommands.Settle(url, COURIER, first, null));
    long second = backend.execute(new DeliveryCommands.Claim(url, COURIER)).orElseThrow().id();
    backend.execute(new DeliveryCommands.Settle(url, COURIER, second, "it answered 500"));
    backend.execute(new DeliveryCommands.Claim(url, COURIER));
    return second;
  }

  /** Takes all messages for a URL, and returns them by their delivery ids, in order. */
  public static Map<Long, Value> drain(Store store, String url) {
    Backend backend = backendOf(store);
    Map<Long, Value> messages = new LinkedHashMap<>();
    while (true) {
      Optional<Delivery> claimed = backend.execute(new DeliveryCommands.Claim(url, COURIER));
      if (claimed.isEmpty()) {
        return messages;
      }
      long id = claimed.get().id();
      messages.put(id, backend.execute(new DeliveryCommands.Message(id)).orElseThrow());
      backend.execute(new DeliveryCommands.Settle(url, COURIER, id, null));
    }
  }
}
