/**
 * Selecting among an object's members or a list's items. A {@link
 * dev.loam.internal.commands.find.Selection} says which members match and in what order, a {@link
 * dev.loam.internal.commands.find.FindPlan} chooses how to reach them, and {@link
 * dev.loam.internal.commands.find.Matches} gives them one by one to the commands in {@link
 * dev.loam.internal.commands.find.Finds} and to the shell's operator.
 *
 * <p>An index only narrows the candidates: each is still looked up and tested, so it can neither
 * add a match nor show what has expired. A one-query process runs this cold, so it uses no lambdas.
 */
@NullMarked
package dev.loam.internal.commands.find;

import org.jspecify.annotations.NullMarked;
