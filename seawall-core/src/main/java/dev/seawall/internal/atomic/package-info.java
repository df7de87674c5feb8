/** Atomic values and counters: data that lives in Redis, and whose changes apply at most once. */
@NullMarked
package dev.seawall.internal.atomic;

import org.jspecify.annotations.NullMarked;
