package dev.loam.cli.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.cli.tables.Members;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.commands.query.RowsQuery;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/**
 * One snapshot's rows, kept in a nameless file. A header needs a look at all rows before the first
 * is printed, and a slow reader then holds no snapshot open.
 */
final class RowSpool implements Closeable {
  private static final int BUFFER_BYTES = 64 << 10;

  private final FileChannel file;

  RowSpool(Path temporaryDirectory) throws IOException {
    file = Source.temporaryFile(temporaryDirectory);
  }

  void fill(Backend backend, QueryLine line) throws IOException {
    OutputStream out = new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES);
    backend.print(Query.at(line, RowsQuery.of(line)), out);
    out.flush();
  }

  /** Starts a walk from the first row. An earlier walk must not be used again. */
  Members members() throws IOException {
    InputStream in =
        new FilterInputStream(Channels.newInputStream(file.position(0))) {
          @Override
          public void close() {
            // The parser closes what it has read to the end, and the file is read again.
          }
        };
    return new Members(new InputStreamReader(in, UTF_8));
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
