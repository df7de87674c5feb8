/** Clears and tags: the generations that an entry must carry to count, and what else lies in their hash. */
@NullMarked
package dev.seawall.internal.generation;

import org.jspecify.annotations.NullMarked;
