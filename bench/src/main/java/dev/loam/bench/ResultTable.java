package dev.loam.bench;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** Figures of Loam, each beside what it is compared with. */
final class ResultTable {
  /**
   * What the ratio of Loam's figure to the other should be.
   *
   * @param goal what is aimed at, or 0
   * @param floor the worst that is acceptable, or 0
   */
  record Target(String sign, double goal, double floor) {
    static final Target NONE = new Target("", 0, 0);

    static Target atLeast(double ratio) {
      return new Target("≥", ratio, 0);
    }

    static Target atMost(double ratio) {
      return new Target("≤", ratio, 0);
    }

    Target withFloor(double ratio) {
      return new Target(sign, goal, ratio);
    }

    String verdict(double measured, String unit) {
      StringJoiner parts = new StringJoiner("; ");
      if (goal != 0) {
        parts.add(judge(measured, goal, unit));
      }
      if (floor != 0) {
        parts.add("floor " + judge(measured, floor, unit));
      }
      return parts.toString();
    }

    private String judge(double measured, double bound, String unit) {
      boolean isMet = sign.equals("≥") ? measured >= bound : measured <= bound;
      return sign + " " + bound + unit + (isMet ? " met" : " **missed**");
    }
  }

  private record Line(String figures, String verdict) {}

  private final List<Line> lines = new ArrayList<>();

  void add(String work, String unit, double loam, String other, double theirs, Target target) {
    add(work, unit, loam, other, theirs, target.verdict(loam / theirs, ""));
  }

  /** Adds a row whose target is an amount in the unit, not a ratio. */
  void addAmount(
      String work, String unit, double loam, String other, double theirs, Target target) {
    add(work, unit, loam, other, theirs, target.verdict(loam, " " + unit));
  }

  /** Adds a rate beside that of another build, below which it must not fall. */
  void addBaseline(String work, double loam, double baseline) {
    add(work, "/s", loam, "the baseline", baseline, new Target("≥", 0, 1));
  }

  private void add(
      String work, String unit, double loam, String other, double theirs, String verdict) {
    String figures =
        String.format(
            Locale.ROOT,
            "| %s | %s %s | %s: %s | %.2f |",
            work,
            figure(loam),
            unit,
            other,
            figure(theirs),
            loam / theirs);
    System.err.println(figures + " " + verdict + " |");
    lines.add(new Line(figures, verdict));
  }

  /** Returns a number with three significant digits. */
  static String figure(double number) {
    BigDecimal rounded = BigDecimal.valueOf(number).round(new java.math.MathContext(3));
    return number >= 1000
        ? String.format(Locale.ROOT, "%,.0f", rounded)
        : rounded.stripTrailingZeros().toPlainString();
  }

  /**
   * Returns the table. The manual has only the figures, and the benchmark's output the targets too.
   */
  String toMarkdown(boolean hasTargets) {
    StringBuilder table = new StringBuilder("| Work | Loam | Beside | Ratio |");
    table.append(hasTargets ? " Target |\n| --- " : "\n").append("| --- | --- | --- | --- |\n");
    for (Line line : lines) {
      table.append(line.figures).append(hasTargets ? " " + line.verdict + " |\n" : "\n");
    }
    return table.toString();
  }
}
