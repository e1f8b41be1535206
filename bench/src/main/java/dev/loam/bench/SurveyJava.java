package dev.loam.bench;

import static dev.loam.internal.client.BackedStore.backendOf;

import dev.loam.Key;
import dev.loam.Schedule;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.Watch;
import java.io.OutputStream;
import java.time.Duration;

/** The {@link Survey} of the Java API, on any kind of store. */
final class SurveyJava {
  private static final Duration HOUR = Duration.ofHours(1);

  private SurveyJava() {}

  static void time(Store store, int keys, SurveyTimer timer) throws Exception {
    SurveyData.timeQueries(words -> store.query(words.toArray(new String[0])), keys, timer);
    Key counter = Key.of("counter");
    timer.time(
        SurveyRow.TRANSACTION,
        random ->
            store.transaction(
                tx -> tx.put(counter, Value.of(tx.fetch(counter, Value.of(0)).asLong() + 1))));
    timeEvents(store, timer);
    timeSteps(store, timer);
    timer.time(SurveyRow.IMPORT, random -> store.merge(Key.of("imported"), SurveyData.IMPORTED));
    timer.time(
        SurveyRow.EXPORT, random -> store.export(Key.root(), OutputStream.nullOutputStream()));
    timer.time(
        SurveyRow.BACKUP, random -> backendOf(store).backup(OutputStream.nullOutputStream()));
  }

  private static void timeEvents(Store store, SurveyTimer timer) throws Exception {
    Key watched = Key.of("watched");
    timer.time(SurveyRow.PUBLISH, random -> store.publish("news", "x"));
    try (Watch watch = store.watch(watched);
        Watch messages = store.listen("news")) {
      timer.time(
          SurveyRow.WATCH,
          random -> {
            store.put(watched, Value.of(0));
            watch.next();
          });
      timer.time(
          SurveyRow.LISTEN,
          random -> {
            store.publish("news", "x");
            messages.next();
          });
    }
  }

  private static void timeSteps(Store store, SurveyTimer timer) throws Exception {
    Key queue = Key.of("queue");
    timer.time(SurveyRow.LOCK, random -> store.lock(Key.of("lock"), () -> {}));
    timer.time(
        SurveyRow.ONCE,
        random -> store.once(Key.of("once", SurveyData.newName(random)), () -> Value.NULL));
    timer.time(SurveyRow.EVERY, random -> store.every(Key.of("every"), HOUR, () -> {}));
    Schedule leapDay = Schedule.of(SurveyData.LEAP_DAY);
    timer.time(SurveyRow.SCHEDULE, random -> store.schedule(Key.of("cron"), leapDay, () -> {}));
    timer.time(SurveyRow.STATUS, random -> store.status(Key.of("every")));
    timer.time(SurveyRow.CACHE, random -> store.cached(Key.of("cache"), HOUR, () -> Value.NULL));
    timer.time(
        SurveyRow.CLAIM,
        random -> {
          store.append(queue, Value.of("x"));
          store.claim(queue, item -> {});
        });
  }
}
