package dev.loam.samples;

import static dev.loam.internal.client.BackedStore.backendOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.FakeClock;
import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.LoamException;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Subscription;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.commands.retry.IdempotentWrite;
import dev.loam.internal.commands.retry.WriteOutcome;
import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.RunEnding;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.engine.Maintenance;
import dev.loam.internal.machine.Command;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.checkpoint.Manifest;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Fills a store as a sample, records what it then answers, and kills its own process. The README
 * beside the archives says how to run it.
 */
public final class SampleWriter {
  /** The class of the parts that hold only chunks of the history. */
  private static final int CHUNKS = 5;

  private static final long SMALL_PART_BYTES = 64 << 10;

  private final FakeClock clock = new FakeClock();
  private final Path directory;
  private final Map<String, Value> notes = new TreeMap<>();
  private final List<String> idempotencyKeys = new ArrayList<>();

  /** Makes a writer for an empty directory, whose content becomes the archive. */
  public SampleWriter(Path directory) {
    this.directory = directory;
  }

  /** Writes the embedded sample into the directory that the only argument names. */
  public static void main(String[] args) throws Exception {
    SampleWriter writer = new SampleWriter(Path.of(args[0]));
    Store store = Loam.open(writer.store(), writer.settings());
    writer.writeRuns(store);
    writer.writeTailAndDie(store);
  }

  public Path store() {
    return directory.resolve("store");
  }

  /** The thread for maintenance gets no time, so nothing is swept, flushed or merged unasked. */
  public Settings settings() {
    InstantSource source =
        () -> {
          if (Thread.currentThread().getName().equals("loam-maintenance")) {
            throw LoamException.invalid("maintenance stays idle");
          }
          return clock.instant();
        };
    return Sample.settings(source);
  }

  public void note(String name, Value value) {
    notes.put(name, value);
  }

  void pass(Duration time) {
    clock.advance(time);
  }

  /** Returns a write with an idempotency key, whose answer the sample then records. */
  Command<Value> receipted(Command<?> write) {
    String key = "%03d %s".formatted(idempotencyKeys.size(), write.getClass().getSimpleName());
    idempotencyKeys.add(key);
    return IdempotentWrite.of("http", key, write);
  }

  /** Writes three runs. Each hides something in the one beneath, as the tail will too. */
  public void writeRuns(Store store) throws Exception {
    Key layers = Key.of("layers");
    store.put(layers, Value.parse("{\"a\":1,\"b\":2,\"kept\":3,\"list\":[1,2,3,4,5]}"));
    store.compact();
    Maintenance.Log log = reach(store, Maintenance.Log.class);

    writePart(store, "checkpointed");
    // Only a flush as large as a part keeps its chunks apart. Small parts keep the sample small.
    Field partBytes = Checkpoints.class.getDeclaredField("partBytes");
    partBytes.setAccessible(true);
    partBytes.setLong(log.checkpoints(), SMALL_PART_BYTES);
    log.flush();
    partBytes.setLong(log.checkpoints(), Checkpoints.PART_BYTES);

    store.delete(layers.child("a"));
    store.remove(layers.child("list"), Value.of(3));
    log.flush();
  }

  /** Writes what only the log holds, and never returns. */
  public void writeTailAndDie(Store store) throws Exception {
    Checkpoints checkpoints = reach(store, Checkpoints.class);
    Manifest manifest = checkpoints.current().manifest();
    assertThat(manifest.runs()).hasSize(3);
    assertThat(manifest.parts()).anyMatch(part -> part.expiryClass() == CHUNKS);

    writePart(store, "logged");
    writePart(withReceipts(store), "receipted");
    store.delete(Key.of("layers", "b"));
    store.shift(Key.of("layers", "list"));
    // In Raft's log this takes a first, a middle and a last entry.
    store.put(Key.of("large"), Value.of("large ".repeat(100_000)));
    record(store);
    assertThat(checkpoints.current().manifest()).as("no flush took the tail").isEqualTo(manifest);
    new ProcessBuilder("kill", "-9", Long.toString(ProcessHandle.current().pid()))
        .start()
        .waitFor();
    Thread.sleep(Long.MAX_VALUE);
  }

  private void writePart(Store store, String name) throws Exception {
    SamplePart part = new SamplePart(this, store, name);
    new CommonWrites(part).write();
    new Format2Writes(part).write();
    pass(Duration.ofMinutes(2));
    part.sweep();
    Method review = Maintenance.class.getDeclaredMethod("reviewRetention");
    review.setAccessible(true);
    review.invoke(reach(store, Maintenance.class));
  }

  /** Returns a store that gives each write an idempotency key, so that its result is stored. */
  private Store withReceipts(Store plain) {
    Backend backend = backendOf(plain);
    String retries = IdempotentWrite.class.getPackageName();
    InvocationHandler handler =
        (proxy, method, args) -> {
          if (method.getName().equals("execute")
              && args[0] instanceof Command<?> command
              && command.writes()
              && !command.getClass().getPackageName().equals(retries)) {
            return command.decodeResult(WriteOutcome.open(backend.execute(receipted(command))));
          }
          try {
            return method.invoke(backend, args);
          } catch (InvocationTargetException failure) {
            throw failure.getCause();
          }
        };
    Class<?>[] types = {Backend.class};
    return new BackedStore(
        (Backend) Proxy.newProxyInstance(Backend.class.getClassLoader(), types, handler));
  }

  /** Writes down what the running store answers. None of it comes from a replay. */
  private void record(Store store) throws IOException {
    SamplePart last = new SamplePart(this, store, "last");
    Decision lock = last.begin(last.step("lock", Verb.LOCK), "a");
    last.finish(lock, RunEnding.DONE, null);
    note("fence", Value.of(lock.lease().fence()));
    note("revision", Value.of(store.put(last.key("write"), Value.NULL)));
    note("time", Value.of(clock.instant().toString()));
    write("notes.json", Stream.of(Value.object(notes)));

    Path tree = directory.resolve("tree.json");
    try (OutputStream out = Files.newOutputStream(tree)) {
      store.export(Key.root(), out);
    }
    Backend backend = backendOf(store);
    write(
        "nodes.jsonl",
        keys(Key.root(), Value.parse(Files.readString(tree))).map(key -> describe(backend, key)));
    write("receipts.jsonl", idempotencyKeys.stream().map(key -> receipt(backend, key)));
    ServerCalls server = new ServerCalls(store);
    write("leases.jsonl", server.leases().stream());
    write("tokens.jsonl", server.tokens().stream());
    write(
        "subscriptions.jsonl", store.subscriptions(Key.root()).stream().map(Subscription::toValue));
    write("history.jsonl", Format2Contract.history(store).stream());
    write("jobs.jsonl", Format2Contract.jobs(store).stream());
  }

  private static Stream<Key> keys(Key key, Value value) {
    Map<String, Value> members = value.type() == Value.Type.OBJECT ? value.asMap() : Map.of();
    return Stream.concat(
        Stream.of(key),
        members.entrySet().stream()
            .flatMap(member -> keys(key.child(member.getKey()), member.getValue())));
  }

  private static Value describe(Backend backend, Key key) {
    Value stat =
        backend.execute(new Reads.Describe(key, Reads.Detail.METADATA)).orElseThrow().toValue();
    return Value.object(Map.of("key", key.toValue(), "stat", stat));
  }

  private static Value receipt(Backend backend, String key) {
    Value outcome = backend.execute(IdempotentWrite.of("http", key, ServerCalls.MARK));
    return Value.object(Map.of("key", Value.of(key), "outcome", outcome));
  }

  private void write(String file, Stream<Value> lines) throws IOException {
    Files.write(directory.resolve(file), lines.map(Value::toJson).toList());
  }

  /** Finds one of a store's inner objects, since no API flushes or reviews on request. */
  private static <T> T reach(Store store, Class<T> type) throws IllegalAccessException {
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Object> waiting = new ArrayDeque<>(List.of(store));
    while (!type.isInstance(waiting.element())) {
      Object holder = waiting.remove();
      if (holder instanceof Proxy) {
        waiting.add(Proxy.getInvocationHandler(holder));
      } else if (holder.getClass().getName().startsWith("dev.loam.") && seen.add(holder)) {
        for (Field field : holder.getClass().getDeclaredFields()) {
          field.setAccessible(true);
          if (field.get(holder) != null) {
            waiting.add(field.get(holder));
          }
        }
      }
    }
    return type.cast(waiting.element());
  }
}
