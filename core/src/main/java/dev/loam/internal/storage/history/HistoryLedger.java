package dev.loam.internal.storage.history;

import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.Layers;
import dev.loam.internal.storage.layer.RecordBuilder;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * The totals of a store's history, as one record. The sizes depend on how commits were batched, so
 * they differ a little between nodes, and only tell maintenance when to act.
 */
public final class HistoryLedger {
  public static final byte[] NAME = {};
  public static final long DAY_MILLIS = 86_400_000;

  /** How long history is kept unless a policy says otherwise. */
  public static final int KEPT_DAYS = 7;

  /** What history may take beyond the largest size that the data has had. */
  public static final long BASE_BUDGET_BYTES = 64 << 20;

  /** Whatever had expired by this time may be erased, also if the clock is set back. */
  public long horizonMillis;

  /** Whether some policy has ever kept nothing, so that writes must look at the floors. */
  public boolean hasExemptions;

  /** About the bytes of the records that are kept. */
  public long bytes;

  /** Retention is reviewed once the history, with its trash, has this size, or at this time. */
  public long reviewBytes = BASE_BUDGET_BYTES;

  public long reviewMillis = HistoryRecords.NEVER;

  /** The largest weight of the data on each recent day, by the day's number. */
  private final long[] peaks = new long[KEPT_DAYS + 1];

  private long lastDay;

  /** Returns the ledger of some layers, which is an empty one if they have no history. */
  public static HistoryLedger of(Layers layers) {
    return of(layers.find(HistoryRecords.LEDGER, NAME));
  }

  public static HistoryLedger of(@Nullable LayerRecord record) {
    HistoryLedger ledger = new HistoryLedger();
    if (record != null) {
      Decoder in = Decoder.trusted(record.array, record.contentAt, record.end);
      ledger.horizonMillis = in.number();
      ledger.hasExemptions = in.flag();
      ledger.bytes = in.number();
      ledger.reviewBytes = in.number();
      ledger.reviewMillis = in.number();
      ledger.lastDay = in.number();
      for (int i = 0; i < ledger.peaks.length; i++) {
        ledger.peaks[i] = in.number();
      }
    }
    return ledger;
  }

  public RecordBuilder build(RecordBuilder record) {
    Encoder out = new Encoder().number(horizonMillis).flag(hasExemptions).number(bytes);
    out.number(reviewBytes).number(reviewMillis).number(lastDay);
    for (long peak : peaks) {
      out.number(peak);
    }
    HistoryRecords.begin(record, HistoryRecords.LEDGER, NAME, HistoryRecords.NEVER);
    return record.end(out.array(), 0, out.size());
  }

  /** Notes a weight that the data has had. */
  public void notePeak(long weight, long timeMillis) {
    long day = Math.max(0, timeMillis) / DAY_MILLIS;
    for (long passed = Math.max(lastDay, day - peaks.length); passed < day; passed++) {
      peaks[(int) ((passed + 1) % peaks.length)] = 0;
    }
    lastDay = day;
    int slot = (int) (day % peaks.length);
    peaks[slot] = Math.max(peaks[slot], weight);
  }

  /** Returns what the history that no policy keeps may take. */
  public long budgetBytes() {
    return BASE_BUDGET_BYTES + peakWeight();
  }

  /** Returns the largest weight that the data has had in the days that are kept. */
  public long peakWeight() {
    long largest = 0;
    for (long peak : peaks) {
      largest = Math.max(largest, peak);
    }
    return largest;
  }

  /** Returns whether retention is to be reviewed, given the weight of the trash. */
  public boolean isReviewDue(long trashWeight, long nowMillis) {
    // A review that lies far ahead was planned by a clock that was wrong.
    return bytes + trashWeight > reviewBytes
        || nowMillis >= reviewMillis
        || (reviewMillis != HistoryRecords.NEVER
            && nowMillis < reviewMillis - 2 * KEPT_DAYS * DAY_MILLIS);
  }
}
