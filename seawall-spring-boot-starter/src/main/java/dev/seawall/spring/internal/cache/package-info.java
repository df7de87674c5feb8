/** Spring's {@code Cache} over Seawall's: keys, value types, and one cache for each type under a name. */
@NullMarked
package dev.seawall.spring.internal.cache;

import org.jspecify.annotations.NullMarked;
