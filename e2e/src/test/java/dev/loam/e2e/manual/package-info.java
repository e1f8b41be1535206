/**
 * Runs the examples of the README and the manual, and compares what they print.
 *
 * <p>A page's blocks run in order, in one bash, on one empty store.
 *
 * <ul>
 *   <li>{@code console}: lines of {@code $ command}, each followed by all that it prints. A command
 *       goes on after a trailing backslash, and on lines that start with {@code >}. In output,
 *       {@code …} matches anything.
 *   <li>{@code java}: a whole program, or statements with a {@code Store store} in scope. A comment
 *       {@code <!-- given: MEMBERS -->} declares what the statements only allude to.
 *   <li>{@code python}: those of a page are one program, which runs in the place of the last. A
 *       comment {@code <!-- given python: CODE -->} goes before it.
 *   <li>{@code js}: those of a page are one module, which Node runs in the place of the last.
 *   <li>{@code output}: what the Java, Python or JavaScript block before it prints.
 * </ul>
 *
 * <p>A page that starts with {@code <!-- needs: server -->}, or has Python or JavaScript, gets a
 * server on its store with every listener. Free ports stand in for the usual ones.
 */
package dev.loam.e2e.manual;
