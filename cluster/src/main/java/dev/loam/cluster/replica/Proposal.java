package dev.loam.cluster.replica;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.LoamException;
import dev.loam.internal.machine.RulesVersion;
import java.nio.ByteBuffer;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

/**
 * What a node asks the leader to put in the log.
 *
 * <pre>
 * entry:    format:1 | timeMillis:8 | proposal         the leader adds the first two
 * proposal: rules:1 | term:7 | proposer:8 | sequence:8 | part:1 | length:1 | node | payload
 * payload:  (length:4 | command)...                    once its parts are joined
 * </pre>
 *
 * <p>The format is the number of the leader's {@link RulesVersion}, and every node runs the entry
 * under those rules, or stops if it does not know them. So a leader must log no commands that were
 * encoded for other rules. The proposer's rules share a number with the term, because then a leader
 * that knows nothing of them refuses the proposal as one for another term.
 *
 * @param rules counts the rules that the commands were encoded for, from 0
 * @param proposer random, and new each time that a node starts
 * @param sequence rises with each of the proposer's proposals
 */
@SuppressWarnings("EnumOrdinal") // The order is the format.
record Proposal(
    int rules,
    long term,
    long proposer,
    long sequence,
    Part part,
    String node,
    ByteString payload) {
  private static final RulesVersion[] VERSIONS = RulesVersion.values();
  private static final int OWN_RULES = RulesVersion.CURRENT.ordinal();
  private static final int TERM_BITS = 56;
  private static final int STAMP_BYTES = 1 + Long.BYTES;
  private static final Part[] PARTS = Part.values();

  /** Which part of a payload an entry holds. The order is the format. */
  enum Part {
    WHOLE,
    FIRST,
    MIDDLE,
    LAST;

    static Part of(int from, int to, int size) {
      return from == 0 ? (to == size ? WHOLE : FIRST) : (to == size ? LAST : MIDDLE);
    }

    boolean starts() {
      return this == WHOLE || this == FIRST;
    }

    boolean ends() {
      return this == WHOLE || this == LAST;
    }
  }

  /** Returns this release's proposal. One without commands, as for reads, suits any leader. */
  static Proposal of(
      long term, long proposer, long sequence, Part part, String node, ByteString payload) {
    int rules = payload.isEmpty() ? 0 : OWN_RULES;
    return new Proposal(rules, term, proposer, sequence, part, node, payload);
  }

  boolean isFromLaterRelease() {
    return rules > OWN_RULES;
  }

  ByteString encode() {
    byte[] name = node.getBytes(UTF_8);
    ByteBuffer head = ByteBuffer.allocate(3 * Long.BYTES + 2 + name.length);
    head.putLong(((long) rules << TERM_BITS) | term).putLong(proposer).putLong(sequence);
    head.put((byte) part.ordinal()).put((byte) name.length).put(name);
    return UnsafeByteOperations.unsafeWrap(head.array()).concat(payload);
  }

  /**
   * Returns the entry for this proposal. An earlier release's commands are left out, and nobody is
   * told that they ran: their node stops at this very entry, and asks for an upgrade.
   */
  ByteString stamp(long timeMillis) {
    ByteString proposal =
        rules < OWN_RULES
            ? of(term, proposer, sequence, Part.WHOLE, node, ByteString.EMPTY).encode()
            : encode();
    ByteBuffer entry = ByteBuffer.allocate(STAMP_BYTES + proposal.size());
    proposal.copyTo(entry.put((byte) (OWN_RULES + 1)).putLong(timeMillis));
    return UnsafeByteOperations.unsafeWrap(entry.array());
  }

  /** Returns the rules under which an entry runs. Ask this before reading any more of it. */
  static RulesVersion rulesOf(ByteString entry) {
    int format = entry.byteAt(0) & 0xFF;
    if (format > VERSIONS.length) {
      throw new LoamException(
          LoamException.Kind.UNAVAILABLE,
          "a later release has written the log, in format "
              + format
              + "; upgrade Loam on this node");
    }
    return VERSIONS[format - 1];
  }

  static long timeOf(ByteString entry) {
    return entry.asReadOnlyByteBuffer().slice().getLong(1);
  }

  static Proposal in(ByteString entry) {
    return decode(entry.substring(STAMP_BYTES));
  }

  static Proposal decode(ByteString proposal) {
    ByteBuffer in = proposal.asReadOnlyByteBuffer().slice();
    long rulesAndTerm = in.getLong();
    long proposer = in.getLong();
    long sequence = in.getLong();
    Part part = PARTS[in.get()];
    byte[] name = new byte[in.get()];
    in.get(name);
    return new Proposal(
        (int) (rulesAndTerm >>> TERM_BITS),
        rulesAndTerm & ((1L << TERM_BITS) - 1),
        proposer,
        sequence,
        part,
        new String(name, UTF_8),
        proposal.substring(in.position()));
  }
}
