/**
 * The query language that the shell, {@code Store.query}, {@code /v1/query} and the Apocrypha
 * listener share. {@link dev.loam.internal.commands.query.QueryLine} splits words into options, a
 * path and an operator, and {@link dev.loam.internal.commands.query.Arguments} reads what follows
 * the operator by its {@link dev.loam.internal.commands.query.Syntax}. {@link
 * dev.loam.internal.commands.query.Query} is the command that the words stand for. The shell parses
 * its own operators with the same classes, by passing a larger {@link
 * dev.loam.internal.commands.query.Vocabulary}.
 *
 * <p>A one-query process runs all of this cold, so it uses no lambdas, streams or regular
 * expressions, and loads Jackson only to read JSON.
 */
@NullMarked
package dev.loam.internal.commands.query;

import org.jspecify.annotations.NullMarked;
