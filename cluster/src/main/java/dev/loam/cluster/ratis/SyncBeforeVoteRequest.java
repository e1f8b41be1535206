package dev.loam.cluster.ratis;

import dev.loam.cluster.tls.MutualTls;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.apache.ratis.grpc.server.GrpcServices;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.server.RaftServerRpc;
import org.jspecify.annotations.Nullable;

/** Stands between Ratis and the network, and lets a candidate ask for votes once its own counts. */
final class SyncBeforeVoteRequest implements InvocationHandler {
  private final GrpcServices network;
  private final PatchedTransport.Parts parts;
  private final @Nullable MutualTls tls;

  private SyncBeforeVoteRequest(
      GrpcServices network, PatchedTransport.Parts parts, @Nullable MutualTls tls) {
    this.tls = tls;
    this.network = network;
    this.parts = parts;
  }

  static GrpcServices before(
      GrpcServices network, PatchedTransport.Parts parts, @Nullable MutualTls tls) {
    return (GrpcServices)
        Proxy.newProxyInstance(
            GrpcServices.class.getClassLoader(),
            new Class<?>[] {GrpcServices.class},
            new SyncBeforeVoteRequest(network, parts, tls));
  }

  /** Returns the network that was given to {@link #before}. */
  static GrpcServices behind(RaftServerRpc canvass) {
    return ((SyncBeforeVoteRequest) Proxy.getInvocationHandler(canvass)).network;
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (method.getName().equals("requestVote")) {
      parts.requireWelcome();
      // Ratis has renamed the file with the new term and the candidate's own vote.
      parts.log().syncNames();
    }
    try {
      return method.invoke(network, arguments);
    } catch (InvocationTargetException e) {
      // A node that its peers refuse hears of no leader, so it makes no other calls than these.
      if (tls != null
          && arguments != null
          && arguments[0] instanceof RequestVoteRequestProto vote) {
        tls.noteFailure(vote.getServerRequest().getReplyId().toStringUtf8(), e);
      }
      throw e.getCause();
    }
  }
}
