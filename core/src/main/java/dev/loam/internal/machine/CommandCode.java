package dev.loam.internal.machine;

import dev.loam.internal.value.codec.Encoder;

/**
 * The two bytes with which each command's encoding starts. Raft's log and older clients hold them,
 * so a code never changes and is never used again. The first byte only groups the commands, and
 * {@code 0xFF} is kept for those of the cluster's module.
 */
public enum CommandCode {
  // Reads of the tree
  GET(0x0000),
  EXISTS(0x0001),
  DESCRIBE(0x0002),
  KEYS(0x0003),
  EXPORT(0x0004),
  CHECK(0x0005),
  REVISION(0x0006),
  EXPORT_YAML(0x0007),

  // Writes of values
  PUT(0x0100),
  DELETE(0x0101),
  INCREMENT(0x0102),
  MERGE(0x0103),
  PUT_REFERENCE(0x0104),

  // Edits of lists
  PUSH(0x0200),
  TAKE(0x0201),
  REMOVE_ITEM(0x0202),

  // Lifetimes and policies
  EXPIRE(0x0300),
  GET_POLICY(0x0301),
  SET_POLICY(0x0302),
  RENEW_IDLE(0x0303),
  SWEEP(0x0304),

  // Commands made of others
  BATCH(0x0400),
  GUARDED(0x0401),
  BRIEF(0x0402),
  BOUNDED(0x0403),
  CHECK_LIST(0x0404),

  // The shell's queries
  QUERY(0x0500),
  APOCRYPHA_QUERY(0x0501),

  // Retries and reservations
  SEQUENCED_WRITE(0x0600),
  FORGET_CLIENT(0x0601),
  IDEMPOTENT_WRITE(0x0602),
  REFUSED_WRITE(0x0603),
  WRITE_SERIES(0x0604),
  RESERVE(0x0605),
  COUNT_AHEAD(0x0606),
  GIVE_WAY(0x0607),
  RELEASE(0x0608),
  NEEDED_KEYS(0x0609),

  // Tokens
  TOKEN_CREATE(0x0700),
  TOKEN_LIST(0x0701),
  TOKEN_REVOKE(0x0702),
  TOKEN_VERIFY(0x0703),
  AUTHORIZED(0x0704),
  TOKEN_CREATE_WITH_TERMS(0x1000),

  // Topics
  PUBLISH(0x0800),
  SUBSCRIBE(0x0801),
  UNSUBSCRIBE(0x0802),
  SUBSCRIBERS(0x0803),
  SUBSCRIPTIONS(0x0804),
  DELIVERY_WAITING(0x0805),
  DELIVERY_CLAIM(0x0806),
  DELIVERY_HOLD(0x0807),
  DELIVERY_SETTLE(0x0808),
  DELIVERY_MESSAGE(0x0809),

  // Leases
  LEASE_PEEK(0x0900),
  LEASE_BEGIN(0x0901),
  LEASE_RENEW(0x0902),
  LEASE_FINISH(0x0903),
  LEASE_SURVEY(0x0904),
  LEASE_PEEK_AS_WAITER(0x0905),
  LEASE_JOIN(0x0906),
  LEASE_LEAVE(0x0907),

  // Jobs

  STEP_RUNS(0x0E01),
  STEP_STATUS(0x0E02),
  STEP_EXPLAIN(0x0E03),
  STORE_TIME(0x0E04),

  // Queues
  QUEUE_ENQUEUE(0x0F00),
  QUEUE_FAILURES(0x0F01),
  QUEUE_RETRY(0x0F02),
  QUEUE_COUNT(0x0F03),
  LEASE_FINISH_IN_DETAIL(0x0F04),

  // Slices, trimming, moving and copying
  SLICE(0x0C00),
  TRIM(0x0C01),
  RELOCATE(0x0C02),

  // Finding
  FIND(0x0B00),
  FIND_COUNT(0x0B01),
  FIND_EXPLAIN(0x0B02),
  FIND_TAG(0x0B03),
  FIND_CHECK(0x0B04),
  FIND_DELETE(0x0B05),
  BUILD_INDEXES(0x0B06),

  // History
  AUTHORED(0x0D00),
  READ_AT(0x0D01),
  RESOLVE_WHEN(0x0D02),
  LIST_CHANGES(0x0D03),
  TAKE_SNAPSHOT(0x0D04),
  FIRST_VISIBLE(0x0D05),
  REVERT(0x0D06),
  UNDO(0x0D07),
  FORGET(0x0D08),
  CUT_HISTORY(0x0D09),
  CUT_ALL_HISTORY(0x0D0A),
  EMPTY_TRASH(0x0D0B),
  ALLOW_ERASURE(0x0D0C),

  // Humus and Scalaris
  HUMUS_ADD(0x0A00),
  HUMUS_GATHER(0x0A01),
  HUMUS_FETCH(0x0A02),
  HUMUS_REPLACE(0x0A03),
  HUMUS_REMOVE(0x0A04),
  HUMUS_CLEAR(0x0A05),
  SCALARIS_SINGLE(0x0A06),
  SCALARIS_EACH(0x0A07),
  SCALARIS_TRANSACT(0x0A08),
  SCALARIS_DELETE(0x0A09);

  private final int code;

  CommandCode(int code) {
    this.code = code;
  }

  public int code() {
    return code;
  }

  /** Starts a command's encoding, and returns the encoder. */
  public Encoder writeTo(Encoder out) {
    return out.u8(code >> 8).u8(code & 0xFF);
  }
}
