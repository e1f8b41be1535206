package dev.loam.server.compat.apocrypha;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.loam.LoamException;
import dev.loam.internal.machine.Command;
import dev.loam.internal.storage.tree.Prefetch;
import dev.loam.internal.value.Limits;
import dev.loam.server.access.Caller;
import dev.loam.server.net.Connection;
import dev.loam.server.net.PendingRequest;
import dev.loam.server.net.RequestTimer;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Cuts a connection's bytes into messages. */
final class ApocryphaConnection extends Connection {
  final ApocryphaListener listener;
  final Caller caller;
  final RequestTimer timer;
  private final PlainReads plainReads = new PlainReads(this);
  private @Nullable Message current;
  private int headerBytes;
  private int length;

  ApocryphaConnection(ApocryphaListener listener, Caller caller) {
    super(listener.services);
    this.listener = listener;
    this.caller = caller;
    this.timer = new RequestTimer(listener.durations);
  }

  @Override
  protected void read(Object bytes) {
    ByteBuf in = (ByteBuf) bytes;
    while (in.isReadable() && takesInput()) {
      if (current == null && headerBytes == 0 && hasSmallMessage(in)) {
        if (!plainReads.answer(in)) {
          readSmallMessages(in);
        }
        continue;
      }
      if (current == null && !readHeader(in)) {
        return;
      }
      Message message = requireNonNull(current);
      if (length < 0 || length > Limits.COMMIT_BYTES) {
        // What follows is more likely another protocol than a message, so it is not skipped.
        message.refuse(Limits.exceeded("the request", "32 MiB"));
        endInput();
      } else {
        message.append(in, Math.min(in.readableBytes(), length - message.contentBytes()), length);
        if (message.contentBytes() < length) {
          return;
        }
      }
      current = null;
      message.arrived();
      received(message);
    }
  }

  static boolean hasSmallMessage(ByteBuf in) {
    int room = Math.min(in.readableBytes() - Integer.BYTES, PendingRequest.SMALL_BYTES);
    return room >= 0 && in.getUnsignedInt(in.readerIndex()) <= room;
  }

  /**
   * Parses several messages before it starts any, so that the store can prefetch all their keys at
   * once.
   */
  private void readSmallMessages(ByteBuf in) {
    List<Message> messages = new ArrayList<>(Prefetch.KEYS);
    List<Command<?>> reads = new ArrayList<>(Prefetch.KEYS);
    while (messages.size() < Prefetch.KEYS && hasSmallMessage(in)) {
      int bytes = in.readInt();
      Message message = new Message(this);
      message.append(in, bytes, bytes);
      message.arrived();
      messages.add(message);
      Command<?> read = message.parsedRead();
      if (read != null) {
        reads.add(read);
      }
    }
    services.backend().prefetch(reads);
    for (Message message : messages) {
      begin(message);
      received(message);
    }
  }

  private boolean readHeader(ByteBuf in) {
    if (headerBytes == 0 && in.readableBytes() >= Integer.BYTES) {
      length = in.readInt();
    } else {
      for (; headerBytes < Integer.BYTES; headerBytes++) {
        if (!in.isReadable()) {
          return false;
        }
        length = (length << 8) | in.readUnsignedByte();
      }
    }
    headerBytes = 0;
    current = new Message(this);
    begin(current);
    return true;
  }

  @Override
  protected boolean isMidRequest() {
    return current != null || headerBytes > 0;
  }

  @Override
  protected void sayLastWords(LoamException why) {
    replyError(why.getMessage());
  }

  void reply(byte[] text) {
    out().writeInt(text.length).writeBytes(text);
  }

  void replyError(@Nullable String message) {
    reply(("error: " + message + "\n").getBytes(UTF_8));
  }
}
