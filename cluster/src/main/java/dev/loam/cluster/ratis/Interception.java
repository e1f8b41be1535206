package dev.loam.cluster.ratis;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.apache.ratis.proto.RaftProtos;

/**
 * Routes the calls on one of Ratis's large interfaces. A call goes to the patch if the patch
 * implements the interface that declares it, so the compiler checks every patched method. All other
 * calls go to Ratis's own object.
 */
record Interception(Object original, Object patch) implements InvocationHandler {
  /**
   * Returns the original with the patch in front of it.
   *
   * @throws IllegalStateException if a method would carry a message between peers past the patch
   */
  static <T> T of(Class<T> type, T original, Object patch) {
    for (Method method : type.getMethods()) {
      boolean carriesMessage = method.toGenericString().contains(RaftProtos.class.getName());
      if (carriesMessage && !method.getDeclaringClass().isInstance(patch)) {
        throw new IllegalStateException(
            method + " would bypass " + patch.getClass().getSimpleName() + " and its syncs");
      }
    }
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(), new Class<?>[] {type}, new Interception(original, patch)));
  }

  /** Returns the original behind an object that {@link #of} has made. */
  static Object originalOf(Object intercepted) {
    return ((Interception) Proxy.getInvocationHandler(intercepted)).original;
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    Class<?> declarer = method.getDeclaringClass();
    boolean isPatched = declarer.isInterface() && declarer.isInstance(patch);
    try {
      return method.invoke(isPatched ? patch : original, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }
}
