package dev.loam.internal.remote;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;

/** An open socket. One thread may read while another writes, and any may close it. */
interface Link extends Closeable {
  InputStream input();

  void write(byte[] bytes, int from, int length) throws IOException;

  /** Makes a read throw {@link java.net.SocketTimeoutException} after so long a silence. */
  void limitSilence(int millis) throws IOException;

  /** Returns whether something has arrived. It may be consumed, so the link is then of no use. */
  boolean hasUnread() throws IOException;
}
