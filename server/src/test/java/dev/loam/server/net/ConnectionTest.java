package dev.loam.server.net;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.LoamException;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.memory.MemoryBudget;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.util.concurrent.FastThreadLocal;
import io.netty.util.concurrent.ImmediateEventExecutor;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What a connection holds of the memory budget, on a loop that the test drives. */
class ConnectionTest {
  private final MemoryBudget budget = new MemoryBudget(1 << 20);
  private final Connection connection =
      new Unframed(
          Services.of(noBackend(), ImmediateEventExecutor.INSTANCE, budget, Duration.ofMinutes(1)));
  private final EmbeddedChannel channel = new EmbeddedChannel(connection);

  @AfterEach
  void forgetTheLoop() {
    channel.finishAndReleaseAll();
    FastThreadLocal.removeAll();
  }

  @Test
  void aRequestThatIsRefusedAfterItsPeerHasLeftIsNotCounted() {
    Endless request = begin(500);
    channel.close().syncUninterruptibly();
    connection.received(request);

    assertThat(budget.usedBytes()).isZero();
  }

  @Test
  void aHeavyRequestWhoseReplyHasNoEndHoldsUpNobody() {
    connection.received(begin(2 * PendingRequest.SMALL_BYTES));
    channel.runPendingTasks();
    assertThat(budget.newReservation(this).tryGrow(1 << 20)).isFalse();
    connection.dropLaterRequests();
    assertThat(budget.largestOwner()).isNull();
  }

  @Test
  void aLargeRequestStartsOnlyOnceTheBudgetHasRoom() {
    MemoryBudget.Reservation other = budget.newReservation(this);
    other.forceGrow(1 << 20);
    connection.received(begin(2 * PendingRequest.SMALL_BYTES));
    assertThat(connection.isQuiet()).isTrue();
    assertThat(channel.config().isAutoRead()).isFalse();
    other.close();
    channel.runPendingTasks();
    assertThat(connection.isQuiet()).isFalse();
  }

  @Test
  void aRequestThatAWorkerStillHasIsCountedAfterItsPeerHasLeft() {
    Endless request = begin(2 * PendingRequest.SMALL_BYTES);
    request.work =
        () -> {
          request.release();
          return budget.largestOwner();
        };
    connection.received(request);
    channel.close().syncUninterruptibly();
    channel.runPendingTasks();
    assertThat(request.outcome).isSameAs(channel);
    assertThat(budget.usedBytes()).isZero();
  }

  @Test
  void noRequestRunsBehindOneThatWasDropped() {
    connection.dropLaterRequests();
    connection.received(begin(1));

    assertThat(connection.isQuiet()).isTrue();
  }

  static Stream<Object> endings() {
    return Stream.of(ChannelInputShutdownEvent.INSTANCE, Network.Signal.DRAIN);
  }

  @ParameterizedTest
  @MethodSource("endings")
  void aRequestThatStartsAfterTheEndWaitsForNothing(Object ending) {
    Endless first = begin(1);
    connection.received(first);
    Endless second = begin(1);
    connection.received(second);
    channel.pipeline().fireUserEventTriggered(ending);
    assertThat(second.isAbandoned).isFalse();
    first.complete(null, null);
    channel.runPendingTasks();

    assertThat(second.isAbandoned).isTrue();
  }

  private Endless begin(int bytes) {
    Endless request = new Endless(connection);
    connection.begin(request);
    request.append(Unpooled.wrappedBuffer(new byte[bytes]), bytes, bytes);
    return request;
  }

  private static Backend noBackend() {
    return (Backend)
        Proxy.newProxyInstance(
            Backend.class.getClassLoader(),
            new Class<?>[] {Backend.class},
            (proxy, method, arguments) -> {
              throw new AssertionError(method);
            });
  }

  /** A request that only the test completes. */
  private static final class Endless extends PendingRequest {
    boolean isAbandoned;
    Work work = () -> null;
    Object outcome;

    Endless(Connection connection) {
      super(connection);
    }

    @Override
    protected Order prepare() {
      return Order.ALONE;
    }

    @Override
    protected void start() {
      prepareOnWorker(work, (result, failure) -> outcome = result);
    }

    @Override
    protected boolean send(@Nullable Object result, @Nullable RuntimeException failure) {
      return true;
    }

    @Override
    protected void abandon() {
      isAbandoned = true;
    }
  }

  private static final class Unframed extends Connection {
    Unframed(Services services) {
      super(services);
    }

    @Override
    protected void read(Object message) {}

    @Override
    protected boolean isMidRequest() {
      return false;
    }

    @Override
    protected void sayLastWords(LoamException why) {
      throw why;
    }
  }
}
