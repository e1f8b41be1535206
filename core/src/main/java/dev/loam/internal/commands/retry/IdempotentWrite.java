package dev.loam.internal.commands.retry;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.SystemKeys;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.Sha256;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.codec.Utf8;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Applies a write once for an idempotency key, which is remembered for 24 hours. Read what it gives
 * with {@link WriteOutcome#open}. Only hashes of the key and of the request are stored.
 *
 * @param owner whose key it is, such as a token's id
 * @param fingerprint a hash of the request; the same key with another one is refused as invalid
 */
public record IdempotentWrite(
    String owner, String idempotencyKey, byte[] fingerprint, Command<?> command)
    implements AtMostOnceWrite<Key> {
  private static final int KEY_BYTES = 255;
  private static final int HASH_BYTES = 16;
  private static final Lifetime LIFETIME = new Lifetime(Lifetime.Kind.TTL, 24 * 60 * 60 * 1000L);
  private static final String REQUEST = "request";
  private static final String REPLY = "reply";

  public IdempotentWrite {
    if (idempotencyKey.isEmpty()) {
      throw LoamException.invalid("the idempotency key is empty");
    } else if (Utf8.encode(idempotencyKey).length > KEY_BYTES) {
      throw Limits.exceeded("the idempotency key", KEY_BYTES + " bytes");
    } else if (fingerprint.length != HASH_BYTES) {
      throw LoamException.invalid("the request's fingerprint is malformed");
    }
  }

  /** Wraps a write, given the parts that make its request what it is: method, target and body. */
  public static IdempotentWrite of(
      String owner, String idempotencyKey, Command<?> command, byte[]... request) {
    return new IdempotentWrite(owner, idempotencyKey, hash(request), command);
  }

  @Override
  public Key findPlace(Context context) {
    // The scope is part of the hash, so a caller that names another owner cannot read replies from
    // outside its own scope.
    byte[] scope = new Encoder().key(context.access().scope()).toByteArray();
    byte[] name = hash(scope, Utf8.encode(owner), Utf8.encode(idempotencyKey));
    return SystemKeys.of("idempotency", HexFormat.of().formatHex(name));
  }

  @Override
  public @Nullable Value earlierOutcome(Context context, Key key) {
    LiveNode request = context.inspect(key.child(REQUEST));
    if (request != null && !Arrays.equals(request.bytes(), fingerprint)) {
      throw LoamException.invalid(
          "the idempotency key was used for another request; give each request its own");
    }
    return Receipt.find(context, key.child(REPLY));
  }

  @Override
  public Key store(Context context, Key key, Value scalar) {
    Value asked = Packed.scalar(Value.Type.BYTES, fingerprint);
    context.edit().put(key, Value.object(Map.of(REQUEST, asked, REPLY, scalar)), LIFETIME);
    return key.child(REPLY);
  }

  @Override
  public void encode(Encoder out) {
    CommandCode.IDEMPOTENT_WRITE.writeTo(out).text(owner).text(idempotencyKey);
    command.encode(out.bytes(fingerprint));
  }

  private static byte[] hash(byte[]... parts) {
    MessageDigest digest = Sha256.newDigest();
    for (byte[] part : parts) {
      digest.update(new Encoder(4).fixed(part.length, 4).array());
      digest.update(part);
    }
    return Arrays.copyOf(digest.digest(), HASH_BYTES);
  }
}
