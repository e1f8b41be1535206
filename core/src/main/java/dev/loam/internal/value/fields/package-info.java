/**
 * What a find and an index have in common: the {@link dev.loam.internal.value.fields.Field}s that
 * they name, and the order of the values in those. All of it works on UTF-8 where it lies, so that
 * a scan builds nothing for the members that it passes. {@link
 * dev.loam.internal.value.fields.Cells} spells fields for a table.
 */
@NullMarked
package dev.loam.internal.value.fields;

import org.jspecify.annotations.NullMarked;
