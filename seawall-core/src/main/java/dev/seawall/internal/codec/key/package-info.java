/** Turns a key into the text that names it in Redis, and into its identity in process. */
@NullMarked
package dev.seawall.internal.codec.key;

import org.jspecify.annotations.NullMarked;
