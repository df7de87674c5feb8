/**
 * Locks. Redis sees one contender per node: the node's callers wait in a {@code Line}, which asks with a {@code Ticket}
 * and is granted a {@code Turn}. During its turn the node gives a few callers a {@code Hold}, one after the other.
 */
@NullMarked
package dev.seawall.internal.lock;

import org.jspecify.annotations.NullMarked;
