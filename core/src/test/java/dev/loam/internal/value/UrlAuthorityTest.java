package dev.loam.internal.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Loam;
import java.net.URI;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing here resolves a name or opens a connection. */
class UrlAuthorityTest {
  @ParameterizedTest
  @CsvSource({
    "http://loam_db:7373,               , loam_db, 7373",
    "http://_a_.b_c.example/x_y,        , _a_.b_c.example, -1",
    "http://loam_db:/,                  , loam_db, -1",
    "http://a_b:p%40ss@loam_db:1/, a_b:p@ss, loam_db, 1",
    "http://a_b@db:1/,               a_b, db, 1",
    "http://[::1]:7373,                 , [::1], 7373"
  })
  void aHostMayHaveUnderscores(URI url, String userInfo, String host, int port) {
    assertThat(UrlAuthority.of(url)).isEqualTo(new UrlAuthority(userInfo, host, port));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"http:///a", "http://a_b:c", "http://a_b:1_0", "http://a@b@c_d", "http://a_%0Ab"})
  void anUnderscoreExcusesNothingElse(URI url) {
    assertThat(UrlAuthority.of(url)).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "https://loam_db:7373, underscore",
    "http://me:secret@loam_db, takes no user",
    "http://loam_db:65536, not a server's URL"
  })
  void aClientSaysWhatIsWrongWithSuchAUrl(URI url, String complaint) {
    assertThatThrownBy(() -> Loam.connect(url, null))
        .hasMessageContaining(complaint)
        .hasMessageNotContaining("secret");
  }
}
