package dev.loam.server.compat.apocrypha;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.StreamingCommand;
import dev.loam.internal.memory.Heap;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.server.net.LocalRead;
import dev.loam.server.net.Metrics;
import io.prometheus.metrics.core.datapoints.CounterDataPoint;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the replies that are costly to print.
 *
 * <p>A cached reply is valid only in a snapshot where the listener's root has the revision that it
 * was printed at. References cannot leave that root, so this covers their targets, whichever
 * process writes. A reply that involves a deadline is never kept, so time cannot make one stale,
 * and each read of an idle node renews it.
 */
final class ReplyCache {
  private static final int COSTLY_BYTES = 1 << 10;
  private static final int LARGEST_REPLY_BYTES = 2 << 20;
  private static final int ENTRY_OVERHEAD_BYTES = 200;
  private static final long MOST_BYTES = Heap.bufferBytes(32 << 20);

  private record CachedReply(long revision, Value reply) {}

  private final Key root;
  private final CounterDataPoint hits;
  private final Cache<ByteBuffer, CachedReply> replies =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(MOST_BYTES)
          .weigher(
              (ByteBuffer request, CachedReply cached) ->
                  request.capacity() + Packed.size(cached.reply) + ENTRY_OVERHEAD_BYTES)
          .build();

  ReplyCache(Key root, Metrics metrics) {
    this.root = root;
    this.hits = metrics.counter("loam_reply_cache_hits_total", "Apocrypha replies that were kept.");
  }

  /** Returns the read that answers a request from the cache, or else by its query. */
  Lookup around(byte[] request, StreamingCommand query) {
    return new Lookup(request, query);
  }

  /**
   * A read through the cache. {@code run} returns the reply's text, and {@code print} streams the
   * whole message with its length, however long it is.
   */
  final class Lookup implements LocalRead {
    private final byte[] request;
    private final StreamingCommand query;

    private Lookup(byte[] request, StreamingCommand query) {
      this.request = request;
      this.query = query;
    }

    @Override
    public Value run(Context context) {
      CachedReply cached =
          replies.estimatedSize() == 0 ? null : replies.getIfPresent(ByteBuffer.wrap(request));
      if (cached != null && cached.revision == revision(context)) {
        hits.inc();
        return cached.reply;
      } else if (cached != null) {
        replies.invalidate(ByteBuffer.wrap(request));
      }
      Value reply = query.run(context);
      if (Packed.size(reply) >= COSTLY_BYTES) {
        keep(context, reply);
      }
      return reply;
    }

    @Override
    public @Nullable Key likelyKey() {
      return query.likelyKey();
    }

    /** The length comes first, so a reply too long to hold is printed twice, from one snapshot. */
    @Override
    public void print(Context context, OutputStream out) throws IOException {
      CountingBuffer measure = new CountingBuffer();
      query.print(context, measure);
      out.write(ByteBuffer.allocate(Integer.BYTES).putInt(measure.length).array());
      if (measure.held == null) {
        query.print(context, out);
        return;
      }
      byte[] text = measure.held.toByteArray();
      keep(context, Packed.scalar(Value.Type.BYTES, text));
      out.write(text);
    }

    private void keep(Context context, Value reply) {
      if (context.earliestDeadlineRead() == Node.NEVER
          && request.length + Packed.size(reply) <= LARGEST_REPLY_BYTES) {
        replies.put(ByteBuffer.wrap(request), new CachedReply(revision(context), reply));
      }
    }

    private long revision(Context context) {
      LiveNode node = context.inspect(root);
      return node == null ? 0 : node.revision();
    }
  }

  /** Counts a reply's bytes, and holds them while they are few enough. */
  private static final class CountingBuffer extends OutputStream {
    private @Nullable ByteArrayOutputStream held = new ByteArrayOutputStream();
    private int length;

    @Override
    public void write(int b) {
      write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int from, int count) {
      if (count > Integer.MAX_VALUE - length) {
        throw Limits.exceeded("the reply", "2 GiB for one message; ask for a part");
      }
      length += count;
      if (length > LARGEST_REPLY_BYTES) {
        held = null;
      } else if (held != null) {
        held.write(bytes, from, count);
      }
    }
  }
}
