/** The commands that read the past, go back to it, and decide how much of it is kept. */
@NullMarked
package dev.loam.internal.commands.history;

import org.jspecify.annotations.NullMarked;
