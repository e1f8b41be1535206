package dev.loam.internal.process;

import dev.loam.LoamException;
import java.lang.reflect.Proxy;
import java.util.function.IntConsumer;

/**
 * A signal's previous disposition (default, ignored or handled), kept so that it can be restored.
 * Signals are named as {@code kill -s} takes them, such as {@code INT}.
 */
public final class Disposition {
  private final String signal;
  private final Object handler;
  private final boolean isIgnored;

  private Disposition(String signal, Object handler, boolean isIgnored) {
    this.signal = signal;
    this.handler = handler;
    this.isIgnored = isIgnored;
  }

  /**
   * Installs a handler, which gets the signal's number on a thread of its own, and returns the
   * previous disposition.
   */
  public static Disposition handle(String signal, IntConsumer handler) {
    return install(
        signal,
        (type, number) ->
            Proxy.newProxyInstance(
                Disposition.class.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> {
                  handler.accept(number);
                  return null;
                }));
  }

  /** Gives a signal its default action. */
  public static void reset(String signal) {
    install(signal, (type, number) -> type.getField("SIG_DFL").get(null));
  }

  /** Puts this disposition back. */
  public void restore() {
    install(signal, (type, number) -> handler);
  }

  /** Returns whether the signal was ignored. The JVM then goes on ignoring HUP, INT and TERM. */
  public boolean isIgnored() {
    return isIgnored;
  }

  private interface HandlerFactory {
    Object make(Class<?> handlerType, int number) throws ReflectiveOperationException;
  }

  /**
   * Uses reflection, because the JDK has only {@code sun.misc.Signal}, which javac never compiles
   * without a warning.
   */
  private static Disposition install(String signal, HandlerFactory factory) {
    try {
      Class<?> signalType = Class.forName("sun.misc.Signal");
      Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
      Object target = signalType.getConstructor(String.class).newInstance(signal);
      int number = (Integer) signalType.getMethod("getNumber").invoke(target);
      Object old =
          signalType
              .getMethod("handle", signalType, handlerType)
              .invoke(null, target, factory.make(handlerType, number));
      return new Disposition(signal, old, handlerType.getField("SIG_IGN").get(null).equals(old));
    } catch (ReflectiveOperationException e) {
      throw new LoamException(
          LoamException.Kind.UNAVAILABLE,
          "cannot handle SIG" + signal + "; use a Java with jdk.unsupported, and without -Xrs",
          e);
    }
  }
}
