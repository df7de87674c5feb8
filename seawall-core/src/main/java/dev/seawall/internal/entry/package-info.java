/** One key in Redis: the entry format, leases and marks. */
@NullMarked
package dev.seawall.internal.entry;

import org.jspecify.annotations.NullMarked;
