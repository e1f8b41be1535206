/**
 * The table of the shell's words, and what is made from it: help and completion. {@link
 * dev.loam.cli.words.ShellOperator} adds the operators that need files, streams or a terminal to
 * those of a query, and the parser in core reads a line by both. The resource {@code words.txt}
 * describes each word for {@code --help} and the manual page, and nothing else loads it.
 */
@NullMarked
package dev.loam.cli.words;

import org.jspecify.annotations.NullMarked;
