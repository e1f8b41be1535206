package dev.loam.cluster.ratis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.junit.jupiter.api.Test;

/** What keeps another release of Ratis from bypassing the patches unnoticed. */
class InterceptionTest {
  public interface Protocol {
    String append(AppendEntriesRequestProto request) throws IOException;
  }

  public interface Server extends Protocol {
    default String name() {
      return "original";
    }
  }

  /** A later release, which has a second way to append. */
  public interface LaterServer extends Server {
    default void appendAll(List<AppendEntriesRequestProto> requests) {}
  }

  private final LaterServer original = request -> "unsynced";
  private final Protocol patch =
      request -> {
        throw new IOException("not synced");
      };

  @Test
  void thePatchTakesItsOwnInterfacesAndTheOriginalTakesTheRest() {
    Server server = Interception.of(Server.class, original, patch);
    assertThatThrownBy(() -> server.append(AppendEntriesRequestProto.getDefaultInstance()))
        .isExactlyInstanceOf(IOException.class)
        .hasMessage("not synced");
    assertThat(server.name()).isEqualTo("original");
  }

  @Test
  void anUnknownMethodThatCarriesAMessageIsRefused() {
    assertThatThrownBy(() -> Interception.of(LaterServer.class, original, patch))
        .hasMessageContainingAll("appendAll", "would bypass");
  }

  @Test
  void anotherReleaseOfRatisIsRefused() {
    assertThatThrownBy(() -> Raft.requirePatchedVersion("3.3.1"))
        .hasMessageContainingAll("Ratis 3.3.0", "found 3.3.1");
  }
}
