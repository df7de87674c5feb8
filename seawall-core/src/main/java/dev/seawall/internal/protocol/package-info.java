/** What nodes keep in Redis and how they change it: entries, leases, generations, heartbeats and the journal. */
@NullMarked
package dev.seawall.internal.protocol;

import org.jspecify.annotations.NullMarked;
