package dev.loam.internal.storage.disk;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.AccessMode;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides who may write where. Loam's files are private to the user who makes them, so a file made
 * by another user, typically root under sudo, would lock the store's owner out.
 */
public final class Permissions {
  private static final String ROOT = "root";

  private Permissions() {}

  /**
   * Returns why a store can only be read, or null if it can be written too. The lock file, which
   * the first writer makes, stands for all of the store's files.
   *
   * @throws IOException if the store is another user's, unless this user has read-only access to it
   */
  static @Nullable String whyReadOnly(Path directory, Path lockFile) throws IOException {
    String reason = null;
    String otherOwner = null;
    for (Path path : new Path[] {directory, lockFile}) {
      if (!Files.exists(path)) {
        break;
      }
      PosixFileAttributes attributes = Files.readAttributes(path, PosixFileAttributes.class);
      String owner = attributes.owner().getName();
      if (!isSelf(owner)) {
        if (!Files.isReadable(path)) {
          throw belongsTo(owner);
        }
        // A directory of root's may be shared with other users through its group, as a container's
        // volume often is. Then the file modes decide.
        boolean isSharedByRoot = !isSelf(ROOT) && Files.getOwner(directory).getName().equals(ROOT);
        otherOwner = isSharedByRoot ? otherOwner : owner;
      }
      reason = reason != null ? reason : whyReadOnly(path, attributes);
    }
    if (reason == null && otherOwner != null) {
      throw belongsTo(otherOwner);
    }
    return reason;
  }

  private static @Nullable String whyReadOnly(Path path, PosixFileAttributes attributes)
      throws IOException {
    // The system would let root write regardless, but whoever set the mode meant root too.
    if (!attributes.permissions().contains(PosixFilePermission.OWNER_WRITE)) {
      return path + " has no write permission; chmod -R u+w gives it back";
    }
    try {
      path.getFileSystem().provider().checkAccess(path, AccessMode.WRITE);
      return null;
    } catch (AccessDeniedException e) {
      return path
          + " belongs to the user "
          + attributes.owner().getName()
          + "; run as that user, or give it to this one with chown -R";
    } catch (FileSystemException e) {
      return e.getMessage() + "; mount it writable, or copy it with loam --backup NEW_DIR";
    }
  }

  private static IOException belongsTo(String owner) {
    return new IOException(
        "it belongs to the user "
            + owner
            + "; run as that user, use its server, or give it to this one with chown -R");
  }

  /**
   * Makes a directory and its missing parents, and keeps other users out of it, unless root owns it
   * and shares it with this user. Root is refused inside a directory of another user.
   */
  public static void createPrivateDirectory(Path directory) throws IOException {
    Path existing = directory.toAbsolutePath();
    while (!Files.exists(existing) && existing.getParent() != null) {
      existing = existing.getParent();
    }
    String owner = Files.getOwner(existing).getName();
    if (!isSelf(owner) && isSelf(ROOT)) {
      throw new IOException(
          existing
              + " belongs to the user "
              + owner
              + ", who could not use what root made in it; run as that user, or make "
              + directory
              + " yourself if it is meant to be root's");
    }
    Set<PosixFilePermission> ownerOnly = PosixFilePermissions.fromString("rwx------");
    Files.createDirectories(directory, PosixFilePermissions.asFileAttribute(ownerOnly));
    if (isSelf(Files.getOwner(directory).getName())) {
      Files.setPosixFilePermissions(directory, ownerOnly);
    }
  }

  /**
   * Returns whether this process runs as the user. Java has no {@code user.name} for a uid that the
   * password file lacks, so the owner of {@code /proc/self} is compared too.
   */
  private static boolean isSelf(String user) throws IOException {
    if (user.equals(System.getProperty("user.name"))) {
      return true;
    }
    Path process = Path.of("/proc/self");
    return Files.exists(process) && user.equals(Files.getOwner(process).getName());
  }
}
