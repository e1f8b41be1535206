/**
 * What the API's types share with the rest of Loam: the arrays inside keys and values, the marks of
 * references, URLs, times, hashes and the limits.
 */
@NullMarked
package dev.loam.internal.value;

import org.jspecify.annotations.NullMarked;
