package dev.loam.cli.tables;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.loam.internal.value.Limits;
import java.io.Reader;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;

/**
 * The cells of one record of a file, as FastCSV hands them over. A reader fills the same line again
 * and again, and makes a string only of a cell that is asked for.
 */
final class Line extends AbstractBaseCsvCallbackHandler<Line> {
  /** The widest sheet of Excel and LibreOffice. */
  static final int MOST_CELLS = 16_384;

  private char[] text = new char[256];
  private int[] ends = new int[16];
  private int count;
  private final BitSet quoted = new BitSet();

  /** Starts reading lines of any width. */
  static Iterator<Line> readerOf(Reader text, char delimiter) {
    return CsvReader.builder()
        .fieldSeparator(delimiter)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
        .skipEmptyLines(false)
        .allowUnclosedQuote(false)
        .maxBufferSize(Limits.COMMIT_BYTES)
        .build(new Line(), text)
        .iterator();
  }

  @Override
  protected void handleBegin(long startingLineNumber) {
    count = 0;
    quoted.clear();
  }

  @Override
  protected void handleField(int index, char[] buffer, int from, int length, boolean isQuoted) {
    int start = start(count);
    if (count == MOST_CELLS) {
      throw Limits.exceeded("the number of columns", "16,384");
    } else if (count == ends.length) {
      ends = Arrays.copyOf(ends, 2 * count);
    }
    if (start + length > text.length) {
      Limits.checkCommit(start + length);
      text = Arrays.copyOf(text, Math.max(2 * text.length, start + length));
    }
    System.arraycopy(buffer, from, text, start, length);
    if (isQuoted) {
      quoted.set(count);
    }
    ends[count++] = start + length;
  }

  @Override
  protected Line buildRecord() {
    return this;
  }

  long number() {
    return getStartingLineNumber();
  }

  int size() {
    return count;
  }

  /** Returns the characters in all cells. */
  int length() {
    return start(count);
  }

  String cell(int index) {
    return new String(text, start(index), ends[index] - start(index));
  }

  boolean isQuoted(int index) {
    return quoted.get(index);
  }

  /** Returns whether a cell holds no more than white space, or is past the line's end. */
  boolean isBlank(int index) {
    for (int at = start(Math.min(index, count)); index < count && at < ends[index]; at++) {
      if (!Character.isWhitespace(text[at])) {
        return false;
      }
    }
    return true;
  }

  /**
   * Returns whether the line is no row. A row of empty texts is written with just its first cell in
   * quotes, and cells of white space are quoted too.
   */
  boolean isEmptyRow() {
    for (int i = 0; i < count; i++) {
      if (!isBlank(i) || (isQuoted(i) && ends[i] > start(i))) {
        return false;
      }
    }
    return quoted.length() != 1;
  }

  private int start(int index) {
    return index == 0 ? 0 : ends[index - 1];
  }
}
