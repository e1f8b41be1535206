/**
 * The binary encoding that the log, the checkpoints, the wire and Raft's entries share.
 *
 * <pre>
 * number    unsigned LEB128; a signed one is zigzagged first
 * bytes     length:number | content
 * key       count:number | name:bytes...
 * value     type:1 | content:bytes                    a scalar; the type is Value.Type's ordinal
 *           type:1 | count:number | value...          a list
 *           type:1 | count:number | (name:bytes value)...   an object, in the order of its names
 * lifetime  given:1 | kind:1 | millis:number         the last two only if one is given
 * </pre>
 *
 * On disk and in Raft's entries a string is in its stored form, which {@link
 * dev.loam.internal.value.Marks} describes. On the wire it is bare text.
 */
@NullMarked
package dev.loam.internal.value.codec;

import org.jspecify.annotations.NullMarked;
