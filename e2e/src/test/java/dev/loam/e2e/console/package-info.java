/**
 * The web console in real browsers. The tests are grouped in the parts of {@link
 * dev.loam.e2e.console.ConsoleContract}, which runs in Chromium, in Firefox and behind nginx. A
 * run's tests share one browser and one server, and each has keys of its own.
 */
package dev.loam.e2e.console;
