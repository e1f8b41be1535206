/**
 * The script verbs: runs a command under a lease, and passes its arguments, streams, signals and
 * exit status through. Whether the command is due is decided in {@link
 * dev.loam.internal.commands.steps}.
 *
 * <p>A skipped step must cost no more than a read in a cold JVM, so up to that decision there are
 * no lambdas, streams, regular expressions or threads.
 */
@NullMarked
package dev.loam.cli.verbs;

import org.jspecify.annotations.NullMarked;
