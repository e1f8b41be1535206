/**
 * The storage engine's only access to the file system: one directory, its files and its locks.
 * Tests put a simulated disk behind the same interface.
 */
@NullMarked
package dev.loam.internal.storage.disk;

import org.jspecify.annotations.NullMarked;
