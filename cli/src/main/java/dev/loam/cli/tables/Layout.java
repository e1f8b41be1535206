package dev.loam.cli.tables;

import de.siegmar.fastcsv.reader.CsvParseException;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a file's table is: spreadsheets choose the delimiter by their locale, and people put titles
 * above the header.
 *
 * @param headerLine the line of the header, or 0 if the file has none
 * @param hasTitle whether there is text above a header that was found, and not named
 */
public record Layout(char delimiter, long headerLine, boolean hasTitle) {
  static final String DELIMITERS = ",;\t|";
  private static final int SAMPLE_ROWS = 200;

  /** Opens a file's text afresh. */
  public interface Text {
    Reader open() throws IOException;
  }

  /** The shape of one of the first rows. */
  private record Shape(long line, int width, BitSet filled, boolean followsEmptyRow) {}

  /**
   * Finds what the user has not said.
   *
   * @param usual the delimiter that the file's format has unless another fits better
   * @param delimiter the one that the user has named, if any
   * @param headerLine the line that the user has named, or 0
   */
  public static Layout of(Text text, char usual, @Nullable Character delimiter, long headerLine)
      throws IOException {
    Character declared = declaredDelimiter(text);
    long firstLine = Math.max(headerLine, declared == null ? 1 : 2);
    Character known = delimiter != null ? delimiter : declared;
    char best = known != null ? known : usual;
    List<Shape> sample = sample(text, best, firstLine);
    // Commas are common in the cells of a file that has tabs, but not the other way round.
    boolean isSettled = known != null || (usual == '\t' && score(sample) > 0);
    for (int i = 0; !isSettled && i < DELIMITERS.length(); i++) {
      List<Shape> other = sample(text, DELIMITERS.charAt(i), firstLine);
      if (score(other) > score(sample)) {
        best = DELIMITERS.charAt(i);
        sample = other;
      }
    }
    if (headerLine > 0 || sample.isEmpty()) {
      return new Layout(best, headerLine > 0 ? headerLine : firstLine, false);
    }
    int header = headerIndex(sample);
    return new Layout(best, sample.get(header).line, header > 0);
  }

  /** Excel reads a first line such as {@code sep=;}, and some programs write one for it. */
  private static @Nullable Character declaredDelimiter(Text text) throws IOException {
    char[] start = new char[6];
    try (Reader reader = text.open()) {
      int length = Math.max(0, reader.read(start));
      return new String(start, 0, length).matches("sep=[^\"\r\n][\r\n]") ? start[4] : null;
    }
  }

  private static List<Shape> sample(Text text, char delimiter, long firstLine) throws IOException {
    List<Shape> shapes = new ArrayList<>();
    try (Reader reader = text.open()) {
      boolean followsEmptyRow = false;
      Iterator<Line> lines = Line.readerOf(reader, delimiter);
      while (shapes.size() < SAMPLE_ROWS && lines.hasNext()) {
        Line line = lines.next();
        BitSet filled = new BitSet();
        for (int i = 0; i < line.size(); i++) {
          filled.set(i, !line.isBlank(i));
        }
        if (line.number() >= firstLine && !line.isEmptyRow()) {
          shapes.add(new Shape(line.number(), line.size(), filled, followsEmptyRow));
        }
        followsEmptyRow = line.isEmptyRow();
      }
    } catch (CsvParseException misfit) {
      // A wrong delimiter makes quotes look misplaced. With the right one, the import reports this.
    }
    return shapes;
  }

  /**
   * Says how well a delimiter splits the rows: first by how many have the commonest width, and then
   * by that width. It is 0 unless that is two or more, and those rows are at least half of all.
   */
  private static long score(List<Shape> sample) {
    Map<Integer, Integer> countByWidth = new HashMap<>();
    long best = 0;
    for (Shape shape : sample) {
      long count = countByWidth.merge(shape.width, 1, Integer::sum);
      if (shape.width > 1 && 2 * count >= sample.size()) {
        best = Math.max(best, count << 32 | shape.width);
      }
    }
    return best;
  }

  /**
   * A header names every column that is in use. Above it may stand lines of one cell, and any block
   * of narrower lines that an empty row sets apart.
   */
  private static int headerIndex(List<Shape> sample) {
    BitSet used = new BitSet();
    sample.forEach(shape -> used.or(shape.filled));
    if (used.cardinality() < 2 || score(sample) == 0) {
      return 0;
    }
    int first = 0;
    while (first < sample.size() - 1 && isTitle(sample.get(first), used)) {
      first++;
    }
    int header = first;
    BitSet below = new BitSet();
    for (int i = sample.size() - 1; i > first; i--) {
      Shape shape = sample.get(i);
      boolean hasRows = !below.isEmpty();
      below.or(shape.filled);
      if (hasRows
          && shape.followsEmptyRow
          && shape.filled.equals(below)
          && isNarrower(sample.subList(first, i), below)) {
        header = i;
      }
    }
    return header;
  }

  private static boolean isTitle(Shape shape, BitSet used) {
    return shape.filled.cardinality() == 1 && shape.filled.get(used.nextSetBit(0));
  }

  private static boolean isNarrower(List<Shape> block, BitSet used) {
    return block.stream().allMatch(shape -> shape.filled.length() < used.length());
  }
}
