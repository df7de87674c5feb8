/** Sees invalidations through outages and failovers: the journal, and the heartbeats that decide when Redis is trusted. */
@NullMarked
package dev.seawall.internal.recovery;

import org.jspecify.annotations.NullMarked;
