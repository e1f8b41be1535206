package dev.loam.server.compat.scalaris;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** JSON-RPC: the checks on a request object, and the objects that answer it. */
final class Envelope {
  private static final int PARSE_ERROR = -32_700;
  private static final int INVALID_REQUEST = -32_600;
  private static final int INVALID_PARAMS = -32_602;
  private static final int SERVER_ERROR = -32_000;
  private static final Set<Value.Type> ID_TYPES =
      EnumSet.of(Value.Type.STRING, Value.Type.NUMBER, Value.Type.NULL);
  private static final Value VERSION = Value.of("2.0");
  private static final byte[][] REPLY_NAMES = {
    Utf8.encode("id"), Utf8.encode("jsonrpc"), Utf8.encode("result")
  };

  private Envelope() {}

  /** Returns the call that answers a request; null for one with no id, which is not carried out. */
  static @Nullable RpcCall<?> open(Value request, Methods methods) {
    Value method = request.get("method").orElse(Value.NULL);
    Value id = request.get("id").orElse(null);
    if (method.type() != Value.Type.STRING || (id != null && !ID_TYPES.contains(id.type()))) {
      return RpcCall.known(error(Value.NULL, INVALID_REQUEST, "invalid request"));
    } else if (id == null) {
      return null;
    }
    Value parameters = request.get("params").orElse(null);
    if (parameters != null && parameters.type().isScalar()) {
      return RpcCall.known(error(Value.NULL, INVALID_PARAMS, "invalid params"));
    } else if (parameters == null || parameters.type() != Value.Type.LIST) {
      return RpcCall.known(error(id, INVALID_PARAMS, "invalid params: they must be a list"));
    }
    try {
      return methods
          .call(method.asString(), parameters.asList())
          .then(result -> Packed.object(REPLY_NAMES, new Value[] {id, VERSION, result}));
    } catch (LoamException refusal) {
      return RpcCall.known(error(id, INVALID_PARAMS, "invalid params: " + refusal.getMessage()));
    }
  }

  /** Returns the answer to a body that could not be read. */
  static Value unreadable(RuntimeException cause) {
    boolean isPastLimit = cause instanceof LoamException e && e.kind() == LoamException.Kind.LIMIT;
    String message = isPastLimit ? "parse error: " + cause.getMessage() : "parse error";
    return error(Value.NULL, PARSE_ERROR, message);
  }

  /** Returns the answer to a request that the store did not carry out. */
  static Value failed(Value request, LoamException cause) {
    return error(request.fetch("id"), SERVER_ERROR, String.valueOf(cause.getMessage()));
  }

  private static Value error(Value id, int code, String message) {
    Value error = Value.object(Map.of("code", Value.of(code), "message", Value.of(message)));
    return Value.object(Map.of("jsonrpc", VERSION, "id", id, "error", error));
  }
}
