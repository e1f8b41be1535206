package dev.loam.internal.commands.steps;

import static dev.loam.EncodedResults.encoded;
import static dev.loam.internal.client.BackedStore.backendOf;

import dev.loam.FakeClock;
import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.commands.Commands;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.codec.Decoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A store on a fake clock, and callers that are driven command by command. */
abstract class LeaseFixture {
  static final Duration HOUR = Duration.ofHours(1);
  static final Key JOBS = Key.of("jobs");
  static final Key KEY = JOBS.child("q");

  final FakeClock clock = new FakeClock();
  @TempDir Path directory;
  Store store;

  @BeforeEach
  void open() {
    store = Loam.open(directory, Settings.DEFAULTS.withClock(clock));
  }

  @AfterEach
  void close() {
    store.close();
  }

  static StepRequest request(Verb verb, int attempts) {
    return new StepRequest(KEY, verb, StepRequest.FOREVER, "v", false, attempts, null);
  }

  /** Its lease outlasts the lifetimes in the tests. */
  static LeaseCommands.Begin beginning(StepRequest request, String id, String... dead) {
    Holder holder = new Holder(id, id, Duration.ofDays(1).toMillis(), "", "", false);
    return new LeaseCommands.Begin(request, holder, List.of(dead));
  }

  <R> R run(Command<R> command) {
    return command.decodeResult(
        backendOf(store).execute(encoded(Commands.decode(Decoder.of(Commands.encode(command))))));
  }

  Decision begin(StepRequest request, String id, String... dead) {
    return run(beginning(request, id, dead));
  }

  FinishResult finish(String id, RunEnding ending) {
    return run(new LeaseCommands.Finish(KEY, id, ending, null, Value.of("out"))).orRefuse(KEY);
  }

  String tree() {
    return store.fetch(Key.root()).toJson().replace('"', '\'');
  }
}
