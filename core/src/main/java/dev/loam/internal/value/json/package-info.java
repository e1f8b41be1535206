/**
 * JSON text in and out, and YAML out, exactly. Numbers keep their digits. Bytes are an object whose
 * one member {@code $bytes} holds Base64; a user's own object of that shape gets one more {@code
 * $}.
 */
@NullMarked
package dev.loam.internal.value.json;

import org.jspecify.annotations.NullMarked;
