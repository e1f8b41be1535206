package dev.loam.cli.environment;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.LoamException;
import dev.loam.internal.commands.query.ExitStatus;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;

/**
 * The process's three streams.
 *
 * @param out buffered, and unlike {@code System.out} it reports a failed write
 * @param terminals the numbers of the streams that are terminals, such as "02"
 */
public record Streams(InputStream in, OutputStream out, PrintStream err, String terminals) {
  private static final int BUFFER_BYTES = 32 << 10;

  public static Streams standard() {
    return new Streams(
        new NamedInput(),
        new BufferedOutputStream(new StandardOutput(), BUFFER_BYTES),
        System.err,
        System.getProperty("loam.terminals", ""));
  }

  public boolean isTerminal(int stream) {
    return terminals.indexOf('0' + stream) >= 0;
  }

  public void println(String text) throws IOException {
    out.write(text.getBytes(UTF_8));
    out.write('\n');
  }

  /** Says one line on standard error, whatever the text holds. */
  public void warn(String text) {
    StringBuilder line = new StringBuilder("loam: ");
    for (int i = 0; i < text.length(); i++) {
      line.append(Character.isISOControl(text.charAt(i)) ? ' ' : text.charAt(i));
    }
    err.writeBytes(line.append('\n').toString().getBytes(UTF_8));
    err.flush();
  }

  /** Says what went wrong, after a prefix that says where, and returns the exit status. */
  public int report(String where, Throwable failure) {
    if (failure instanceof UncheckedIOException unchecked && unchecked.getCause() != null) {
      return report(where, unchecked.getCause());
    } else if (failure instanceof LoamException refusal) {
      warn(where + refusal.getMessage());
      return ExitStatus.of(refusal);
    } else if (failure instanceof OutputFailure output) {
      // A reader that has seen enough, as head has, is no news to anybody.
      if (!output.isBrokenPipe()) {
        warn("cannot write to standard output: " + output.getMessage());
      }
    } else if (failure instanceof InputFailure) {
      warn(where + failure.getMessage());
    } else if (failure instanceof OutOfMemoryError) {
      warn(where + "out of memory; give the JVM more, as with LOAM_JAVA_OPTS=-Xmx2g");
    } else {
      warn(where + failure);
      if (failure instanceof RuntimeException || failure instanceof Error) {
        // Only a bug comes here unchecked, and its report needs the stack.
        failure.printStackTrace(err);
      }
    }
    return ExitStatus.FAILED;
  }

  /** Standard input, which says that it is what failed. */
  private static final class NamedInput extends FilterInputStream {
    NamedInput() {
      super(System.in);
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] bytes, int from, int length) throws IOException {
      try {
        return in.read(bytes, from, length);
      } catch (IOException e) {
        throw new InputFailure(e);
      }
    }
  }

  /** A failed read of standard input. */
  private static final class InputFailure extends IOException {
    private static final long serialVersionUID = 1;

    InputFailure(IOException cause) {
      super("cannot read standard input: " + cause.getMessage(), cause);
    }
  }

  /** A failed write to standard output. */
  private static final class OutputFailure extends IOException {
    private static final long serialVersionUID = 1;

    OutputFailure(IOException cause) {
      super(cause.getMessage(), cause);
    }

    boolean isBrokenPipe() {
      return "Broken pipe".equals(getMessage());
    }
  }

  private static final class StandardOutput extends OutputStream {
    private final OutputStream file = new FileOutputStream(FileDescriptor.out);

    @Override
    public void write(int b) throws IOException {
      write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
      try {
        file.write(bytes, from, length);
      } catch (IOException e) {
        throw new OutputFailure(e);
      }
    }
  }
}
