/**
 * What one call of {@code loam} is given apart from its query: its standard streams, on which it
 * also shows progress, and the place of its store.
 */
@NullMarked
package dev.loam.cli.environment;

import org.jspecify.annotations.NullMarked;
