package dev.loam.server.http;

import dev.loam.LoamException;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;

/** The checks on the head of a request that come before its body is read. */
final class HeadChecks {
  private HeadChecks() {}

  /** Refuses a request whose version or framing the server cannot take. */
  static void checkFraming(HttpRequest head) {
    if (head.decoderResult().isFailure()) {
      throw RequestDecoder.refusal(head.decoderResult().cause());
    } else if (head.protocolVersion().majorVersion() != 1) {
      throw invalid(505, "the server speaks HTTP/1.1");
    }
    HttpHeaders headers = head.headers();
    if (headers.contains(HttpHeaderNames.TRANSFER_ENCODING)
        && !String.join(",", headers.getAll(HttpHeaderNames.TRANSFER_ENCODING))
            .equalsIgnoreCase("chunked")) {
      throw invalid(501, "the only Transfer-Encoding is chunked");
    }
  }

  /** Refuses a body that the server would misread. */
  static void checkContent(HttpRequest head) {
    HttpHeaders headers = head.headers();
    String coding = headers.get(HttpHeaderNames.CONTENT_ENCODING);
    if (coding != null && !coding.equalsIgnoreCase("identity")) {
      throw invalid(415, "send the body uncompressed").with("Accept-Encoding", "identity");
    } else if (headers.contains(HttpHeaderNames.CONTENT_RANGE)) {
      throw invalid(400, "a part of a value cannot be written; leave Content-Range out");
    }
    String expectation = headers.get(HttpHeaderNames.EXPECT);
    if (expectation != null && !expectation.equalsIgnoreCase("100-continue")) {
      throw invalid(417, "the only expectation is 100-continue");
    }
  }

  private static Problem invalid(int status, String detail) {
    return new Problem(status, LoamException.Kind.INVALID, detail);
  }
}
