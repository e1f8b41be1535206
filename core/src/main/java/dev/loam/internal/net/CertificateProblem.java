package dev.loam.internal.net;

import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.security.cert.PKIXReason;

/** Explains why Java rejected a certificate, in words that an operator can act on. */
public final class CertificateProblem {
  private CertificateProblem() {}

  /**
   * Returns the cause and the remedy.
   *
   * @param authorities what holds the trusted authorities, such as "--peer-ca"
   */
  public static String explain(CertificateException refusal, String authorities) {
    for (Throwable cause = refusal; cause != null; cause = cause.getCause()) {
      String detail = " (" + cause.getMessage() + "); ";
      if (cause instanceof CertificateExpiredException) {
        return "it has expired" + detail + "renew it, or correct this machine's clock";
      } else if (cause instanceof CertificateNotYetValidException) {
        return "it is not valid yet" + detail + "wait, or correct this machine's clock";
      } else if (lacksAuthority(cause)) {
        return "it is signed by an authority that is not in "
            + authorities
            + "; add that authority, or have the certificate signed by one that is there";
      }
    }
    // Only the check of the host's name throws the plain class, and its messages start like this.
    String message = String.valueOf(refusal.getMessage());
    return refusal.getClass() == CertificateException.class && message.startsWith("No ")
        ? "it is for another host (" + message + "); add the host to its subjectAltName"
        : "it is unfit (" + message + "); have a new one issued";
  }

  /**
   * A certificate authority that was recreated under its old name shows up as an invalid signature.
   */
  private static boolean lacksAuthority(Throwable cause) {
    return cause instanceof CertPathBuilderException
        || (cause instanceof CertPathValidatorException invalid
            && (invalid.getReason() == PKIXReason.NO_TRUST_ANCHOR
                || invalid.getReason()
                    == CertPathValidatorException.BasicReason.INVALID_SIGNATURE));
  }
}
