package dev.loam.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.StepStatus;
import dev.loam.internal.value.Timestamps;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/** The table of {@code --status}. Without rows it prints nothing, so that cron sends no mail. */
final class StatusTable {
  private static final String[] HEADINGS = {
    "KEY", "VERB", "STATE", "LAST RUN", "TOOK", "NEXT RUN", "BACKLOG", "HOLDER"
  };
  private static final String NONE = "-";

  /** One very long cell pushes only its own line out of shape. */
  private static final int MAX_WIDTH = 48;

  private final long nowMillis;
  private final List<String[]> lines = new ArrayList<>();
  private final int[] widths = new int[HEADINGS.length];

  StatusTable(List<StepStatus> rows, long nowMillis) {
    this.nowMillis = nowMillis;
    if (!rows.isEmpty()) {
      add(HEADINGS);
    }
    for (StepStatus row : rows) {
      add(
          printable(row.key().toString()),
          row.verb(),
          state(row),
          lastRun(row),
          took(row),
          nextRun(row),
          backlog(row),
          holder(row));
    }
  }

  private void add(String... cells) {
    for (int i = 0; i < cells.length; i++) {
      widths[i] = Math.max(widths[i], Math.min(cells[i].length(), MAX_WIDTH));
    }
    lines.add(cells);
  }

  void print(OutputStream out) throws IOException {
    StringBuilder line = new StringBuilder();
    String padding = " ".repeat(MAX_WIDTH + 2);
    for (String[] cells : lines) {
      line.setLength(0);
      for (int i = 0; i < cells.length - 1; i++) {
        line.append(cells[i]).append(padding, 0, Math.max(0, widths[i] - cells[i].length()) + 2);
      }
      out.write(line.append(cells[cells.length - 1]).append('\n').toString().getBytes(UTF_8));
    }
  }

  private static String state(StepStatus row) {
    boolean showsExit = row.state().equals("failed") && row.exit().isPresent();
    return showsExit ? "failed (" + row.exit().getAsInt() + ")" : printable(row.state());
  }

  private String lastRun(StepStatus row) {
    return row.started().isEmpty()
        ? NONE
        : span(nowMillis - row.started().get().toEpochMilli()) + " ago";
  }

  private static String took(StepStatus row) {
    return row.took().isEmpty() ? NONE : Timestamps.roughly(row.took().get().toMillis());
  }

  private String nextRun(StepStatus row) {
    if (row.next().isEmpty()) {
      return NONE;
    }
    long millis = row.next().get().toEpochMilli() - nowMillis;
    if (millis > 0) {
      return "in " + span(millis + 999);
    }
    return row.holders().isEmpty() ? "due " + span(-millis) + " ago" : NONE;
  }

  private static String backlog(StepStatus row) {
    String waiting =
        row.backlog() > 0 || row.verb().equals("claim") ? Long.toString(row.backlog()) : NONE;
    waiting += row.delayed() > 0 ? " (" + row.delayed() + " delayed)" : "";
    return row.failed() > 0 ? waiting + ", " + row.failed() + " failed" : waiting;
  }

  private static String holder(StepStatus row) {
    List<String> holders = row.holders();
    if (holders.isEmpty()) {
      return NONE;
    }
    return printable(holders.get(0))
        + (holders.size() > 1 ? " and " + (holders.size() - 1) + " more" : "");
  }

  private static String span(long millis) {
    return Timestamps.roughly(Math.max(0, millis) / 1000 * 1000);
  }

  /** Whoever can write a step chooses this text, and must not get to control the terminal. */
  private static String printable(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isISOControl(text.charAt(i))) {
        text = text.replace(text.charAt(i), ' ');
      }
    }
    return text;
  }
}
