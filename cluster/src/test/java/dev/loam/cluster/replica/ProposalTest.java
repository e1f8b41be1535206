package dev.loam.cluster.replica;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.internal.machine.RulesVersion;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.protocol.exceptions.StateMachineException;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.Test;

/** What nodes of different releases make of each other's proposals and entries. */
class ProposalTest {
  private static final ByteString COMMANDS = ByteString.copyFromUtf8("abc");

  /** Term 3, proposer 7, sequence 2, a first part, the node "n1" and three bytes of commands. */
  private static final String FIRST_RELEASE =
      "0000000000000003" + "0000000000000007" + "0000000000000002" + "01" + "026e31" + "616263";

  private static Proposal own(ByteString payload) {
    return Proposal.of(3, 7, 2, Proposal.Part.WHOLE, "n1", payload);
  }

  private static long termAsTheFirstReleaseReadsIt(Proposal proposal) {
    return proposal.encode().asReadOnlyByteBuffer().getLong();
  }

  @Test
  void anEntryOfTheFirstReleaseRunsUnderItsRules() {
    ByteString entry = ByteString.fromHex("01" + "0000000000000009" + FIRST_RELEASE);

    assertThat(Proposal.rulesOf(entry)).isEqualTo(RulesVersion.V1);
    assertThat(Proposal.timeOf(entry)).isEqualTo(9);
    assertThat(Proposal.in(entry))
        .isEqualTo(new Proposal(0, 3, 7, 2, Proposal.Part.FIRST, "n1", COMMANDS));
  }

  @Test
  void aNewEntryRunsUnderTheCurrentRules() {
    ByteString entry = Proposal.decode(own(COMMANDS).encode()).stamp(9);

    assertThat(Proposal.rulesOf(entry)).isEqualTo(RulesVersion.CURRENT);
    assertThat(Proposal.in(entry)).isEqualTo(own(COMMANDS));
  }

  @Test
  void anEarlierReleasesCommandsAreNotLoggedAndItsNodeMeetsAFormatThatStopsIt() {
    ByteString entry = Proposal.decode(ByteString.fromHex(FIRST_RELEASE)).stamp(9);

    assertThat(entry.byteAt(0)).isGreaterThan((byte) 1);
    assertThat(Proposal.in(entry)).isEqualTo(own(ByteString.EMPTY));
  }

  @Test
  void aLeaderOfTheFirstReleaseTakesReadsButNoCommands() {
    assertThat(termAsTheFirstReleaseReadsIt(own(ByteString.EMPTY))).isEqualTo(3);
    assertThat(termAsTheFirstReleaseReadsIt(own(COMMANDS))).isGreaterThan(1L << 55);
  }

  @Test
  void aRefusalByALeaderOfTheFirstReleaseLeavesNoDoubt() {
    PendingProposal inFlight = new PendingProposal(1, Proposal.Part.WHOLE, new ProposalWaiters());
    inFlight.reach(3);
    inFlight.attempted(
        CompletableFuture.failedFuture(
            new StateMachineException("the proposal is a repeat, or for another term")));

    inFlight.reach(3);

    assertThat(inFlight.hasMetOlderLeader()).isTrue();
    assertThat(inFlight.mayBeInLog()).isFalse();
  }

  @Test
  void whatALaterReleaseProposesOrLogsIsNotRun() {
    ByteString proposal = ByteString.fromHex("7f" + FIRST_RELEASE.substring(2));
    ByteString entry = ByteString.fromHex("80" + "0000000000000009").concat(proposal);

    assertThat(Proposal.decode(proposal).isFromLaterRelease()).isTrue();
    assertThat(own(COMMANDS).isFromLaterRelease()).isFalse();
    assertThatThrownBy(() -> Proposal.rulesOf(entry)).hasMessageContaining("upgrade Loam");
  }
}
