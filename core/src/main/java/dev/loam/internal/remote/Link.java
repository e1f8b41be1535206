package dev.loam.internal.remote;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;

/** An open socket. One thread may read while another writes, and any may close it. */
interface Link extends Closeable {
  InputStream input();

  void write(byte[] bytes, int from, int length) throws IOException;

  /**
   * Makes a read throw {@link java.net.SocketTimeoutException} if nothing arrives for this long.
   */
  void setReadTimeout(int millis) throws IOException;

  /**
   * Returns whether something has arrived. The check may consume input, so after a true result the
   * link must be closed.
   */
  boolean hasUnread() throws IOException;
}
