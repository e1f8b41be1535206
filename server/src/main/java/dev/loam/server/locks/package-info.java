/**
 * {@code /v1/locks}: the five kinds of step for callers that speak only HTTP. The rules are those
 * of {@link dev.loam.internal.commands.steps}; asking again and renewing are the caller's.
 */
@NullMarked
package dev.loam.server.locks;

import org.jspecify.annotations.NullMarked;
