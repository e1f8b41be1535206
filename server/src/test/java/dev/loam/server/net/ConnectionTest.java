package dev.loam.server.net;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.LoamException;
import dev.loam.internal.backend.Backend;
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

/** What a connection holds of the shared budgets, on a loop that the test drives. */
class ConnectionTest {
  private static final int HEAP_BYTES = 1 << 20;
  private static final int MOST_BACKLOG_BYTES = HEAP_BYTES / 16;

  private final Intake intake = new Intake(HEAP_BYTES);
  private final Outflow outflow = new Outflow(HEAP_BYTES, 4);
  private final Connection connection =
      new Unframed(
          new Services(
              noBackend(),
              ImmediateEventExecutor.INSTANCE,
              new Metrics(),
              intake,
              outflow,
              Duration.ofMinutes(1)));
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

    assertThat(intake.addBacklog(MOST_BACKLOG_BYTES)).isTrue();
  }

  @Test
  void aHeavyRequestWhoseReplyHasNoEndHoldsUpNobody() {
    connection.received(begin(2 * PendingRequest.SMALL_BYTES));
    assertThat(outflow.building.availablePermits()).isZero();
    connection.dropLaterRequests();

    assertThat(outflow.building.availablePermits()).isPositive();
    assertThat(outflow.new Share().growTo(1)).isTrue();
    assertThat(intake.take(new Endless(connection), HEAP_BYTES, () -> {})).isTrue();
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

    Endless(Connection connection) {
      super(connection);
    }

    @Override
    protected Order prepare() {
      return Order.ALONE;
    }

    @Override
    protected void start() {
      prepareOnWorker(() -> null, (result, failure) -> {});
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
