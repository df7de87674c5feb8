/** Tells when Redis is away, and keeps local copies current meanwhile. Start at {@link dev.seawall.internal.outage.OutboxWitness}. */
@NullMarked
package dev.seawall.internal.outage;

import org.jspecify.annotations.NullMarked;
