package dev.loam.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Event;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.commands.history.PastReads;
import dev.loam.internal.machine.MemoryMeter;
import dev.loam.internal.value.json.Data;
import dev.loam.internal.value.json.JsonWriter;
import dev.loam.server.access.Caller;
import dev.loam.server.net.Relay;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Sends a feed as Server-Sent Events. */
final class EventStream implements Relay.Protocol {
  private static final long SECOND_NANOS = 1_000_000_000;
  private static final int LONGEST_SILENCE_SECONDS = 15;

  private final HttpConnection connection;
  private final Backend backend;
  private final HttpRequest head;
  private final Caller caller;
  private final Answer.Events wanted;
  private final long afterRevision;
  private final boolean wantsSnapshot;
  private final MemoryMeter memory;

  /** The first event, if one was asked for, from when the feed is opened until that is sent. */
  private volatile @Nullable Event snapshot;

  private final Reply<?> whenOver;
  private final Relay relay;
  private @Nullable Future<?> heartbeat;
  private boolean hasBegun;
  private boolean hasFailed;
  private int silentSeconds;

  /** The last id that was written. Events are encoded on any thread. */
  private volatile long lastId;

  EventStream(
      HttpConnection connection,
      HttpRequest head,
      Request request,
      Answer.Events wanted,
      Reply<?> whenOver) {
    this.connection = connection;
    this.backend = request.backend();
    this.head = head;
    this.caller = request.caller();
    this.wanted = wanted;
    this.wantsSnapshot = request.has("snapshot");
    this.memory = request.memory();
    this.afterRevision = startOf(request);
    this.whenOver = whenOver;
    this.relay =
        new Relay(
            connection, wanted.interest().within(caller.access().scope()), afterRevision, this);
    caller.access().checkRead(wanted.interest().key());
  }

  private static long startOf(Request request) {
    long after = revision(request.parameter("after"), Feed.NOW);
    String id = request.header("Last-Event-ID");
    return revision("".equals(id) ? null : id, after);
  }

  private static long revision(@Nullable String text, long ifAbsent) {
    if (text != null && !text.matches("[0-9]{1,18}")) {
      throw LoamException.invalid("Last-Event-ID and ?after take a revision, such as 42");
    }
    return text == null ? ifAbsent : Long.parseLong(text);
  }

  /** Opens the feed, on a worker. */
  @Nullable Value open() {
    // A client that resumes has had its snapshot.
    if (afterRevision == Feed.NOW && wantsSnapshot) {
      Event first =
          backend.execute(
              caller.guard(new PastReads.TakeSnapshot(wanted.interest().key()), memory));
      relay.startAfter(first.revision());
      snapshot = first;
    }
    relay.open(() -> caller.firstVisibleRevision(backend));
    return null;
  }

  boolean hasBegun() {
    return hasBegun;
  }

  /** Sends the head, and from then on events. */
  void begin(String corsHeaders) {
    long position = relay.sentPosition();
    lastId = position;
    Response response =
        Response.of(200, "text/event-stream", new byte[0])
            .with("Cache-Control", "no-store")
            // Without this header, nginx holds events back until they fill its buffer.
            .with("X-Accel-Buffering", "no")
            .with("Loam-Revision", Long.toString(position));
    String framing = (ResponseStream.takesChunks(head) ? Heads.CHUNKED : "") + Heads.CLOSE;
    Heads.write(connection.out(), response, corsHeaders, framing);
    connection.dropLaterRequests();
    hasBegun = true;
    if (relay.isStopped() || head.method().equals(HttpMethod.HEAD)) {
      relay.stop();
      whenOver.complete(null, null);
      return;
    }
    Event first = snapshot;
    snapshot = null;
    if (first != null) {
      encode(first, connection.out());
    } else if (afterRevision == Feed.NOW) {
      // An id alone is no event, but lets a client that is cut off before the first one resume.
      write("id: " + position + "\n\n");
    } else {
      // Firefox's fetch gives no response before the body has begun, so a comment begins it.
      write(": resumed\n\n");
    }
    caller.closeOnRevocation(backend, connection.channel());
    // All streams tick on the whole second, so that their loop wakes once for them.
    long firstNanos = SECOND_NANOS - Math.floorMod(System.nanoTime(), SECOND_NANOS);
    heartbeat =
        connection
            .channel()
            .eventLoop()
            .scheduleAtFixedRate(this::tick, firstNanos, SECOND_NANOS, TimeUnit.NANOSECONDS);
    relay.start();
  }

  /** Ends the stream. The client may resume it from the last id that it has seen. */
  void stop() {
    relay.stop();
    if (heartbeat != null) {
      heartbeat.cancel(false);
      heartbeat = null;

      whenOver.complete(null, null);
    }
  }

  /** Ends the body of a stream that has stopped. */
  void end() {
    if (!hasFailed && relay.sentPosition() > lastId) {
      sendHeartbeat();
    }
    ResponseStream.writeEnd(connection.out(), head);
  }

  private void tick() {
    boolean isDue = ++silentSeconds >= LONGEST_SILENCE_SECONDS || relay.sentPosition() > lastId;
    if (isDue && connection.channel().isWritable()) {
      sendHeartbeat();
      connection.flush();
    }
  }

  /**
   * Sends a heartbeat, which keeps proxies from closing a quiet stream. It carries the current
   * position, because a client that resumed from its last event would need the history of
   * everything written to other keys since.
   */
  private void sendHeartbeat() {
    long position = relay.sentPosition();
    write(": alive\nid: " + position + "\n\n");
    lastId = position;
    silentSeconds = 0;
  }

  @Override
  public void encode(Event event, ByteBuf batch) {
    lastId = event.revision();
    Value data = event.isGap() ? gap(event) : wanted.data().apply(event);
    String fields = (event.isGap() ? "event: gap\n" : "") + "id: " + event.revision();
    try (OutputStream piece = ResponseStream.openPiece(batch, head)) {
      piece.write((fields + "\ndata: ").getBytes(UTF_8));
      JsonWriter.write(Data.of(data), 0, piece);
      piece.write('\n');
      piece.write('\n');
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Value gap(Event event) {
    return Value.object(Map.of("gap", Value.of(true), "revision", Value.of(event.revision())));
  }

  @Override
  public void confirm(Reply<Object> reply) {
    caller.confirm(backend, reply);
  }

  @Override
  public void fail(RuntimeException why) {
    hasFailed = true;
    write("event: error\ndata: " + new String(Problem.responseTo(why).body(), UTF_8) + "\n\n");
    stop();
  }

  private void write(String lines) {
    byte[] bytes = lines.getBytes(UTF_8);
    ResponseStream.writePiece(connection.out(), head, bytes, bytes.length);
  }
}
