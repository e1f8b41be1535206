/**
 * Where {@code loam} and {@code loam-server} find the user's store and settings: the environment,
 * then a file.
 */
@NullMarked
package dev.loam.internal.config;

import org.jspecify.annotations.NullMarked;
