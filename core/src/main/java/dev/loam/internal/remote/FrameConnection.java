package dev.loam.internal.remote;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Frames to and from one server. One thread receives at a time; any may send or close. */
final class FrameConnection {
  private static final Wire.Answer[] ANSWERS = Wire.Answer.values();
  private static final int SLICE_BYTES = 64 << 10;

  /** After this long without a frame, the server may be gone without our having noticed. */
  private static final long PING_AFTER_NANOS = 1_000_000_000;

  /** One frame from the server, read up to its body. */
  static final class Frame {
    final Wire.Answer type;
    final long id;
    final int sizeBytes;
    final Decoder body;

    private Frame(byte[] bytes) {
      body = Decoder.trusted(bytes, 0, bytes.length);
      type = body.choice(ANSWERS);
      id = body.number();
      sizeBytes = bytes.length;
    }

    /** Returns the result that ends a request, or throws its failure. */
    @Nullable Value result() throws NoAnswerException {
      if (type == Wire.Answer.FAILURE) {
        throw NoAnswerException.unlessFinal(Wire.readFailure(body));
      } else if (type != Wire.Answer.RESULT) {
        throw new NoAnswerException(
            NoAnswerException.How.BROKEN, "the server sent a frame out of turn", null);
      }
      return body.optionalValue();
    }
  }

  private final ServerAddress address;
  private final Link link;
  private final InputStream input;
  private final ReentrantLock sending = new ReentrantLock();
  private volatile int readTimeoutMillis;
  private volatile long sentNanos = System.nanoTime();
  private long receivedNanos;
  private long offeredClient;

  FrameConnection(ServerAddress address, Link link, int readTimeoutMillis) {
    this.address = address;
    this.link = link;
    this.input = new BufferedInputStream(link.input(), 16 << 10);
    this.readTimeoutMillis = readTimeoutMillis;
  }

  ServerAddress address() {
    return address;
  }

  InputStream input() {
    return input;
  }

  /** Returns the random client id that the server chose for this connection. */
  long offeredClient() {
    return offeredClient;
  }

  /** Reads the server's first frame. */
  void readHello() throws IOException {
    Frame hello = read();
    if (hello.type != Wire.Answer.HELLO || hello.body.u8() != Wire.VERSION) {
      throw new IOException("it does not speak " + Wire.PROTOCOL);
    }
    offeredClient = hello.body.fixed(8);
  }

  void setReadTimeout(int millis) throws NoAnswerException {
    try {
      link.setReadTimeout(millis);
      readTimeoutMillis = millis;
    } catch (IOException e) {
      throw NoAnswerException.unsent(address, e);
    }
  }

  /**
   * Makes sure that the server of an idle connection is still there. A write sent to a server that
   * has gone would have an unknown outcome, whereas a failed probe proves that nothing was written.
   */
  void probe() throws NoAnswerException {
    try {
      if (link.hasUnread()) {
        throw new EOFException("it hung up");
      } else if (System.nanoTime() - receivedNanos > PING_AFTER_NANOS) {
        write(Wire.seal(Wire.start(Wire.Request.PING, 0)));
        if (read().type != Wire.Answer.RESULT) {
          throw new EOFException("it hung up");
        }
      }
    } catch (IOException e) {
      throw NoAnswerException.unsent(address, e);
    }
  }

  /** Returns a request as it is sent, and refuses one that is too large. */
  static Encoder sealed(Encoder request) {
    Wire.checkRequest(request.size() - Wire.LENGTH_BYTES);
    return Wire.seal(request);
  }

  /** Sends sealed frames. If that fails, the last of them has not arrived whole. */
  void send(Encoder frames) throws NoAnswerException {
    try {
      write(frames);
    } catch (IOException e) {
      throw NoAnswerException.unanswered(address, e);
    }
  }

  /** Returns the next frame, which may be a heartbeat. */
  Frame receiveAny() throws NoAnswerException {
    try {
      Frame frame = read();
      if (frame.type == Wire.Answer.BYE) {
        throw new NoAnswerException(
            NoAnswerException.How.UNSENT, address + ": " + frame.body.text(), null);
      }
      return frame;
    } catch (IOException e) {
      throw NoAnswerException.unanswered(address, e);
    }
  }

  Frame receive() throws NoAnswerException {
    Frame frame = receiveAny();
    while (frame.type == Wire.Answer.BEAT) {
      frame = receiveAny();
    }
    return frame;
  }

  /** Renews a session's lease if nothing has been sent for {@code quietMillis}. It never waits. */
  void renewAfter(long quietMillis) throws NoAnswerException {
    if (millisSinceSent() >= quietMillis && sending.tryLock()) {
      try {
        send(Wire.seal(Wire.start(Wire.Request.RENEW, 0)));
      } finally {
        sending.unlock();
      }
    }
  }

  /** Closes the connection if a send makes no progress. A socket's timeout covers only reads. */
  void closeIfStalled() {
    if (sending.isLocked() && millisSinceSent() > readTimeoutMillis) {
      close();
    }
  }

  void close() {
    try {
      link.close();
    } catch (IOException e) {
      // Nothing depends on a clean close: the server's answers alone say what was applied.
      System.getLogger(FrameConnection.class.getName()).log(System.Logger.Level.DEBUG, "close", e);
    }
  }

  private long millisSinceSent() {
    return (System.nanoTime() - sentNanos) / 1_000_000;
  }

  private void write(Encoder frames) throws IOException {
    sentNanos = System.nanoTime();
    sending.lock();
    try {
      for (int at = 0; at < frames.size(); at += SLICE_BYTES) {
        link.write(frames.array(), at, Math.min(SLICE_BYTES, frames.size() - at));
        sentNanos = System.nanoTime();
      }
    } finally {
      sending.unlock();
    }
  }

  private Frame read() throws IOException {
    int length = (int) Decoder.of(readBytes(Wire.LENGTH_BYTES)).fixed(Wire.LENGTH_BYTES);
    try {
      Frame frame = new Frame(readBytes(Math.max(0, length)));
      receivedNanos = System.nanoTime();
      return frame;
    } catch (LoamException e) {
      throw new IOException("it sent a malformed frame", e);
    } catch (OutOfMemoryError e) {
      close(); // The rest of this frame must never be taken for the next one.
      throw e;
    }
  }

  private byte[] readBytes(int count) throws IOException {
    byte[] bytes = input.readNBytes(count);
    if (bytes.length < count) {
      throw new EOFException("it hung up");
    }
    return bytes;
  }
}
