/**
 * Tables as files: the rows of CSV and TSV as spreadsheets save them, and the ways to print an
 * object's members or a list's items as rows or as variables. It knows no store. FastCSV does the
 * quoting in both directions.
 *
 * <p>Invariants: no cell that is written is a formula, and reading it gives the same text back.
 */
@NullMarked
package dev.loam.cli.tables;

import org.jspecify.annotations.NullMarked;
