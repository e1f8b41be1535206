/**
 * Measures Loam beside its peers, in one run and at equal durability. Each suite adds rows to a
 * {@link dev.loam.bench.ResultTable}; {@link dev.loam.bench.Bench} holds what they share.
 */
@NullMarked
package dev.loam.bench;

import org.jspecify.annotations.NullMarked;
