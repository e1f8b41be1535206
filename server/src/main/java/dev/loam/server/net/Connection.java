package dev.loam.server.net;

import dev.loam.Durations;
import dev.loam.LoamException;
import dev.loam.internal.memory.MemoryBudget;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.DecoderException;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the pipelined requests of one connection, and sends their replies in order. A subclass knows
 * the framing.
 */
// A write that fails closes the channel, which is all that could be done about it.
@SuppressWarnings({"FutureReturnValueIgnored", "NullAway.Init"})
public abstract class Connection extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

  private static final long LINGER_MILLIS = 10_000;
  private static final long DRAIN_LINGER_MILLIS = 500;
  private static final int FLUSH_BYTES = 32 << 10;

  /** What a connection costs in the budget, with the first requests in its pipeline. */
  private static final int CONNECTION_BYTES = 10 << 10;

  protected final Services services;
  final RequestBacklog backlog;
  private final RequestQueue pipeline;
  private final Runnable wake = this::wake;
  private final Runnable afterWake = this::afterWake;
  private ChannelHandlerContext context;
  private Mailbox mailbox;
  private Watchdog watchdog;

  private @Nullable ByteBuf unflushed;
  private @Nullable LoamException closeReason;

  private boolean isAdvancing;
  private boolean isWoken;

  private boolean isDraining;
  private boolean isInputOver;
  private boolean isOutputOver;
  private boolean isPeerDone;
  private boolean isClosing;

  protected Connection(Services services) {
    this.services = services;
    this.backlog = new RequestBacklog(services.budget());
    this.pipeline = new RequestQueue(backlog);
  }

  /** Takes what has arrived, and calls {@link #begin} and {@link #received} for each request. */
  protected abstract void read(Object message);

  /** Returns whether a part of a request has arrived. */
  protected abstract boolean isMidRequest();

  /** Returns how many bytes of a request have arrived that are not its content. */
  protected int headBytes() {
    return 0;
  }

  /** Tells the peer why its next request is not carried out, before the connection closes. */
  protected abstract void sayLastWords(LoamException why);

  /** Appends a request to the pipeline, as soon as its start has arrived. */
  protected final void begin(PendingRequest request) {
    pipeline.begin(request);
  }

  /** Notes that all of a request has arrived, or all that will be read of it. */
  protected final void received(PendingRequest request) {
    if (pipeline.arriving() != request) {
      return; // It has been dropped, so nothing would ever release what is counted now.
    }
    watchdog.requestArrived();
    isInputOver |= isDraining;
    if (!pipeline.admit(request)) {
      refuseForMemory();
    }
    advance();
  }

  /** Ignores all further input, and closes once the requests so far are answered. */
  public final void endInput() {
    isInputOver = true;
  }

  /** Returns whether input is still read as requests. */
  protected final boolean takesInput() {
    return !isInputOver;
  }

  /** Returns whether the connection closes after the reply that is being sent. */
  public final boolean isLastReply() {
    return (isInputOver || (isDraining && !isMidRequest()))
        && pipeline.isSendingItsLast()
        && closeReason == null;
  }

  /** Returns whether no request is under way, so that what is written now comes next. */
  public final boolean isQuiet() {
    return !pipeline.hasStarted();
  }

  /**
   * Returns whether the reply to a request that has just arrived may go straight to {@link #out},
   * without passing through the pipeline.
   */
  public final boolean mayAnswerAtOnce() {
    flushIfFull();
    return pipeline.isEmpty() && !isInputOver && !isDraining && channel().isWritable();
  }

  private void flushIfFull() {
    if (unflushed != null && unflushed.readableBytes() >= FLUSH_BYTES) {
      flush();
    }
  }

  public final Channel channel() {
    return context.channel();
  }

  public final Mailbox mailbox() {
    return mailbox;
  }

  /** Returns the buffer in which replies are gathered until the next flush. */
  public final ByteBuf out() {
    if (unflushed == null) {
      unflushed = context.alloc().ioBuffer(2048);
    }
    return unflushed;
  }

  /** Sends what has been gathered. */
  public final void flush() {
    if (unflushed != null) {
      ByteBuf replies = unflushed;
      unflushed = null;
      context.writeAndFlush(replies, context.voidPromise());
    }
  }

  /** Runs a task on the event loop, and then advances the pipeline. */
  public final void post(Runnable task) {
    mailbox.post(
        () -> {
          task.run();
          wake();
        });
  }

  /** Hands the channel to the handlers that a task adds, as after an upgrade of the protocol. */
  protected final void leave(Runnable takeOver) {
    flush();
    isClosing = true;
    isInputOver = true;
    pipeline.dropAll();
    watchdog.stop();
    channel().config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, false);
    channel().config().setAutoRead(true);
    ChannelPipeline handlers = context.pipeline().remove(this);
    takeOver.run();
    // These come only once, and the new handlers would wait for them for ever.
    if (isDraining) {
      handlers.fireUserEventTriggered(Network.Signal.DRAIN);
    }
    if (isPeerDone) {
      handlers.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
    }
  }

  @Override
  public void handlerAdded(ChannelHandlerContext added) {
    context = added;
    mailbox = Mailbox.of(added);
    watchdog = new Watchdog(this, added.channel());
    channel().config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
  }

  @Override
  public final void channelActive(ChannelHandlerContext unused) {
    MemoryBudget budget = services.budget();
    boolean fits = budget.addConnection(CONNECTION_BYTES);
    channel().closeFuture().addListener(closed -> budget.addConnection(-CONNECTION_BYTES));
    if (!fits) {
      refuseForMemory();
      proceed();
    }
  }

  @Override
  public final void channelRead(ChannelHandlerContext unused, Object message) {
    try {
      if (!isInputOver) {
        read(message);
      }
    } finally {
      ReferenceCountUtil.release(message);
    }
  }

  @Override
  public final void channelReadComplete(ChannelHandlerContext unused) {
    watchdog.heard();
    PendingRequest arriving = pipeline.arriving();
    long bytes = 2L * headBytes() + (arriving == null ? 0 : arriving.unreservedBytes());
    if (!isInputOver && !backlog.countArriving(bytes)) {
      refuseForMemory();
    }
    if (unflushed == null) {
      proceed();
    } else {
      // The loop first reads its other sockets. Replies that leave together wake a peer less often.
      mailbox.post(wake);
    }
  }

  @Override
  public final void channelWritabilityChanged(ChannelHandlerContext unused) {
    watchdog.wrote();
    // This is called from inside a write, where no other write may start.
    mailbox.post(wake);
  }

  @Override
  public final void userEventTriggered(ChannelHandlerContext unused, Object event) {
    if (event instanceof ChannelInputShutdownEvent) {
      isPeerDone = true;
      isInputOver = true;
      pipeline.dropArriving();
      if (isOutputOver) {
        context.close();
      } else {
        pipeline.abandon();
      }
      proceed();
    } else if (event == Network.Signal.DRAIN) {
      isDraining = true;
      pipeline.abandon();
      if (isOutputOver) {
        watchdog.lingering(DRAIN_LINGER_MILLIS);
      }
      proceed();
    }
  }

  @Override
  public final void channelInactive(ChannelHandlerContext unused) {
    isClosing = true;
    watchdog.stop();
    dropRequests();
    flush();
  }

  @Override
  public final void exceptionCaught(ChannelHandlerContext unused, Throwable cause) {
    if (cause instanceof IOException || cause instanceof DecoderException) {
      // The message of a failed TLS handshake quotes the peer's bytes, and so perhaps a token.
      LOG.debug("closing a connection after {}", cause.getClass().getName());
    } else {
      LOG.error("closing a connection after a fault", cause);
    }
    context.close();
  }

  final boolean isAdvancingOnThisThread() {
    return context.executor().inEventLoop() && isAdvancing;
  }

  /** Returns whether a request is incomplete only because the peer has not sent the rest. */
  final boolean awaitsPeer() {
    return !isInputOver && isMidRequest() && isQuiet() && !isWaitingForMemory();
  }

  /** Returns whether a large request waits for room in the memory budget. */
  final boolean isWaitingForMemory() {
    return backlog.waitingCount > 0;
  }

  final int arrivedBytes() {
    PendingRequest arriving = pipeline.arriving();
    return arriving == null ? 0 : arriving.contentBytes;
  }

  /** Ends a request that has not arrived, or found room in the budget, in time. */
  final void timeOutRequest() {
    if (isWaitingForMemory()) {
      pipeline.dropWaitingForMemory();
      refuseForMemory();
    } else {
      refuse(
          new LoamException(
              LoamException.Kind.TIMED_OUT,
              "the request did not arrive within " + Durations.format(services.timeout())));
    }
    proceed();
  }

  private void refuseForMemory() {
    refuse(MemoryBudget.exhausted());
  }

  /** Reads no more, and says why once the requests that have arrived are answered. */
  private void refuse(LoamException why) {
    closeReason = why;
    isInputOver = true;
    pipeline.dropArriving();
  }

  final void wake() {
    if (!isWoken) {
      isWoken = true;
      mailbox.afterBatch(afterWake);
    }
  }

  private void afterWake() {
    isWoken = false;
    try {
      proceed();
    } catch (RuntimeException | Error e) {
      exceptionCaught(context, e);
    }
  }

  private void proceed() {
    advance();
    flush();
    if (isClosing) {
      return;
    }
    if (pipeline.resetStartLimit()) {
      // Unlike a plain task, a scheduled one runs only after the loop has looked at its sockets.
      context.executor().schedule(() -> mailbox.post(wake), 0, TimeUnit.NANOSECONDS);
    }

    boolean isOver = isInputOver || (isDraining && !isMidRequest());
    if (isOver && pipeline.isEmpty()) {
      close();
    } else {
      channel().config().setAutoRead(backlog.mayRead());
      watchdog.review();
    }
  }

  private void advance() {
    if (isAdvancing) {
      return;
    }
    isAdvancing = true;
    try {
      while (!isClosing
          && channel().isWritable()
          && (pipeline.sendFirst() || pipeline.startNext())) {
        flushIfFull();
      }
    } finally {
      isAdvancing = false;
    }
    if (!backlog.mayRead() && !isClosing) {
      channel().config().setAutoRead(false);
    }
  }

  /** Forgets the requests that have not started, behind one whose reply has no end. */
  public final void dropLaterRequests() {
    isInputOver = true;
    pipeline.dropWaiting();
    pipeline.releaseReservations();
    closeReason = null;
  }

  /** Gives up on a reply that has partly left. Closing is the only way left to tell the peer. */
  public final void breakOff(RuntimeException cause) {
    if (!(cause instanceof UncheckedIOException)) {
      LOG.warn("a reply broke off: {}", PendingRequest.explain(cause).kind());
    }
    dropRequests();
  }

  private void dropRequests() {
    dropLaterRequests();
    pipeline.dropAll();
  }

  private void close() {
    isClosing = true;
    if (closeReason != null) {
      sayLastWords(closeReason);
    }
    dropRequests();
    flush();
    channel().config().setAutoRead(true);
    watchdog.closing();
    LingeringClose.endOutput(channel(), this::afterOutput);
  }

  private void afterOutput() {
    isOutputOver = true;
    watchdog.lingering(isDraining ? DRAIN_LINGER_MILLIS : LINGER_MILLIS);
    if (isPeerDone) {
      context.close();
    }
  }
}
