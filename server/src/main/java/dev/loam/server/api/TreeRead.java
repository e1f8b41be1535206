package dev.loam.server.api;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.internal.commands.tree.NodeDescription;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.json.Data;
import dev.loam.internal.value.json.JsonWriter;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Problem;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import dev.loam.server.http.ResponseStream;
import dev.loam.server.net.LocalRead;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Reads a node's JSON and its ETag from one snapshot. */
final class TreeRead implements LocalRead {
  private static final Response JSON = Response.of(200, Response.JSON, new byte[0]);

  /** What a read gives. */
  enum View {
    /** The value, which renews idle nodes and may fade. */
    VALUE,
    /** The exact value, which renews nothing. */
    EXPORT,
    /** The metadata with the exact value, which renews idle nodes. */
    ENTRY
  }

  private final Key key;
  private final View view;
  private final Preconditions conditions;
  private @Nullable ResponseStream stream;
  private Response head = JSON;

  private TreeRead(Key key, View view, Preconditions conditions) {
    this.key = key;
    this.view = view;
    this.conditions = conditions;
  }

  /** Returns the answer that reads on the event loop, or streams what turns out long. */
  static Answer answer(Request request, View view) {
    TreeRead read = new TreeRead(request.key(), view, Preconditions.of(request));
    return new Answer.Run<>(
        read,
        printed -> read.head.withBody(Packed.bytes(requireNonNull(printed))),
        Problem::responseTo,
        new Answer.Streamed(
            body -> {
              read.stream = body;
              body.print(request.backend(), request.caller().guard(request.atItsPoint(read)));
            }));
  }

  @Override
  public void print(Context context, OutputStream out) throws IOException {
    LiveNode exact = context.settled(key);
    LiveNode seen = view == View.EXPORT ? exact : context.read(key);
    head = seen == null ? Problem.missing(key).response() : headFor(seen);
    if (stream != null) {
      stream.start(head);
    }
    if (exact == null || seen == null || head.status() != 200) {
      out.write(head.body());
    } else if (view == View.ENTRY) {
      byte[] metadata =
          JsonWriter.compact(
              Data.of(NodeDescription.of(context.renewed(key, exact), null).toValue()));
      out.write(metadata, 0, metadata.length - 1);
      out.write(",\"value\":".getBytes(US_ASCII));
      JsonWriter.write(exact, 0, out);
      out.write('}');
    } else {
      JsonWriter.write(seen, 0, out);
    }
  }

  private Response headFor(LiveNode seen) {
    if (seen.hasExpiredBeneath()) {
      // No sweep could be stored, so the revision still stands for a value with more in it.
      return conditions.matchHolds(Long.MIN_VALUE) ? JSON : Preconditions.failed();
    }
    long revision = seen.revision();
    if (!conditions.matchHolds(revision)) {
      return Preconditions.failed();
    }
    // An entry's deadline moves with each renewal, so its tag does not vouch for a cached copy.
    boolean isNew = view == View.ENTRY || conditions.noneMatchHolds(revision);
    if (!isNew) {
      return Response.empty(304).withTag(revision);
    }
    // With a tag, noise would pass for the value in a cache and in a conditional write.
    return view == View.VALUE && seen.hasFaded() ? JSON : JSON.withTag(revision);
  }
}
