package dev.loam.server.wire;

import static dev.loam.internal.client.BackedStore.backendOf;
import static dev.loam.server.wire.Served.PATIENT;
import static dev.loam.server.wire.Served.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.LoamException;
import dev.loam.LoamException.Kind;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.Watch;
import dev.loam.internal.backend.Session;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.machine.Access;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(120)
class WireAccessTest {
  private static final Key MINE = Key.of("mine");
  private static final Key SECRET = Key.of("secret");

  @RegisterExtension final Served served = new Served();
  private final String secret = Token.newSecret();

  private Store limitedTo(Access access) {
    Store owner = served.connect();
    owner.put(SECRET, Value.of("hidden"));
    backendOf(owner).execute(new TokenCommands.Create(Token.of(secret), access));
    return served.keep(Loam.connect(served.server().uri(), secret));
  }

  @Test
  void aScopedTokenReachesNothingOutsideByAnyWay() {
    Store store = limitedTo(new Access(MINE, false));
    store.query("mine", "=", "!secret");
    store.transaction(
        tx -> {
          tx.put(MINE, tx.fetch(MINE));
        });

    assertRefused(Kind.DENIED, () -> store.get(SECRET));
    assertRefused(Kind.DENIED, () -> store.put(SECRET, Value.NULL));
    assertThat(store.query("mine")).isEqualTo("!secret\n");
    assertRefused(Kind.DENIED, () -> store.export(Key.root(), OutputStream.nullOutputStream()));
    assertRefused(Kind.DENIED, () -> store.watch(Key.root()));
    assertRefused(
        Kind.DENIED,
        () ->
            store.read(
                tx -> {
                  tx.get(SECRET);
                }));
    assertRefused(Kind.DENIED, () -> backendOf(store).backup(OutputStream.nullOutputStream()));
    assertRefused(Kind.DENIED, () -> store.compact());
    assertRefused(Kind.DENIED, () -> store.check());
  }

  @Test
  void aReadOnlyTokenChangesNothingAndKeepsNoTurn() {
    Store store = limitedTo(new Access(Key.root(), true));

    assertThat(store.fetch(SECRET).asString()).isEqualTo("hidden");
    assertRefused(Kind.DENIED, () -> store.delete(SECRET));
    assertRefused(
        Kind.DENIED,
        () ->
            store.update(
                tx -> {
                  tx.delete(SECRET);
                }));
    assertRefused(Kind.DENIED, () -> store.compact());
    try (Session unused = backendOf(store).begin(Session.Mode.EXCLUSIVE)) {
      served
          .connect()
          .transaction(
              tx -> {
                tx.delete(SECRET);
              });
    }
    assertThat(store.contains(SECRET)).isFalse();
  }

  @Test
  void aScopedTokenTakesTurnsWithItsLikeAndHoldsUpNobodyElse() {
    Store store = limitedTo(new Access(MINE, false));
    try (Session unused = backendOf(store).begin(Session.Mode.EXCLUSIVE)) {
      served.connect().transaction(tx -> tx.put(SECRET, Value.NULL));
      served.keep(Loam.open(served.store())).transaction(tx -> tx.put(MINE, Value.of(0)));
    }

    IntStream.range(0, 4)
        .mapToObj(
            i ->
                CompletableFuture.runAsync(
                    () -> countTo25(store), work -> new Thread(work).start()))
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(store.fetch(MINE).asLong()).isEqualTo(100);
  }

  private static void countTo25(Store store) {
    for (int i = 0; i < 25; i++) {
      store.transaction(tx -> tx.put(MINE, Value.of(tx.fetch(MINE).asLong() + 1)));
    }
  }

  @Test
  void revokingATokenEndsItsConnectionsAndWatches() {
    Store store = limitedTo(new Access(MINE, false));
    Store owner = served.connect();
    Watch watch = store.watch(MINE);
    store.get(MINE);
    backendOf(owner).execute(new TokenCommands.Revoke(Token.of(secret).id()));
    owner.put(MINE, Value.of("after"));

    assertRefused(Kind.DENIED, () -> store.get(MINE));
    assertRefused(Kind.DENIED, () -> watch.poll(PATIENT));
  }

  @Test
  void anOpenTransactionReadsNothingOnceItsTokenIsRevoked() {
    Store store = limitedTo(new Access(MINE, false));
    try (Session session = backendOf(store).begin(Session.Mode.SHARED)) {
      session.execute(new Reads.Get(MINE));
      backendOf(served.connect()).execute(new TokenCommands.Revoke(Token.of(secret).id()));

      assertThatThrownBy(() -> session.execute(new Reads.Get(MINE.child("a"))))
          .isInstanceOf(LoamException.class);
    }
  }

  @Test
  void aBadTokenOrUrlIsRefusedWithoutBeingShown() {
    URI uri = served.server().uri();
    assertRefused(Kind.DENIED, () -> served.keep(Loam.connect(uri, null)).get(MINE))
        .hasMessageContaining("needs a token");
    assertRefused(Kind.DENIED, () -> served.keep(Loam.connect(uri, "hunter2")).get(MINE))
        .hasMessageNotContaining("hunter2");
    assertRefused(Kind.INVALID, () -> Loam.connect(uri, "a\r\nb: c"));
    assertRefused(Kind.INVALID, () -> Loam.connect(URI.create("http://me:hunter2@localhost"), null))
        .hasMessageNotContaining("hunter2");
    assertRefused(Kind.INVALID, () -> Loam.connect(URI.create("localhost:7373"), null));
    assertRefused(Kind.INVALID, () -> Loam.connect(List.of(), null, null));
  }

  @Test
  void theOwnerBacksUpCompactsAndChecks() {
    Store store = served.connect();
    Value large = Value.of("x".repeat(1 << 20));
    store.put(MINE, large);
    Path copy = served.directory().resolve("copy");

    store.compact();
    assertThat(store.check()).isNotBlank();
    store.backup(copy);
    assertThat(served.keep(Loam.open(copy)).get(MINE)).contains(large);
  }
}
