/**
 * The entry point of {@code bin/loam}, and what makes it start quickly: a thread that loads the
 * JDK's slowest classes, and the training run that decides what the class-data archive holds.
 */
@NullMarked
package dev.loam.cli.startup;

import org.jspecify.annotations.NullMarked;
