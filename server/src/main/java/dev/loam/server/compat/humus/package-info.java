/** The Humus door: entities that fade unless revisited, in the subtree {@code humus}. */
@NullMarked
package dev.loam.server.compat.humus;

import org.jspecify.annotations.NullMarked;
