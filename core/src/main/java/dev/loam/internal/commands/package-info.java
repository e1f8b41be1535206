/** The one decoder of all commands. The families beneath it are deterministic. */
@NullMarked
package dev.loam.internal.commands;

import org.jspecify.annotations.NullMarked;
