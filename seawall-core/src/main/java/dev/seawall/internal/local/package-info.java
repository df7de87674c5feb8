/** The in-process tier: copies under the freshness rule, and the one read in flight per key. */
@NullMarked
package dev.seawall.internal.local;

import org.jspecify.annotations.NullMarked;
