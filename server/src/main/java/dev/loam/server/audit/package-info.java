/**
 * The audit log: who wrote which key, and who was refused. A line never holds a value. A write has
 * its line in the file before it is answered, and none is started while lines cannot be written.
 * Without {@code --audit-log}, nothing here is on the path of a request.
 */
@NullMarked
package dev.loam.server.audit;

import org.jspecify.annotations.NullMarked;
