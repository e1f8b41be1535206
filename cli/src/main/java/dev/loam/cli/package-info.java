/**
 * The {@code loam} command. {@link dev.loam.cli.Invocation} hands a call's words to whatever
 * carries their operator out: a single statement, a script or the prompt here, or else the packages
 * {@code transfer} and {@code verbs}. Only {@code startup} uses this package.
 *
 * <p>Start-up decides how fast the command feels. On the path of a plain query ({@code ShellMain},
 * {@code Invocation}, {@code StoreLocation}, {@code Statement}) there are no lambdas, streams,
 * regular expressions or formatters.
 */
@NullMarked
package dev.loam.cli;

import org.jspecify.annotations.NullMarked;
