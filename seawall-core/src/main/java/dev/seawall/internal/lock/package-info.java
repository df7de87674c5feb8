/**
 * Locks. Redis sees one contender per node: the node's callers wait in a {@code LockQueue}, which asks with a {@code
 * Ticket} and is granted a {@code LockLease}. Under one lease a few callers get an {@code Ownership}, one after the other.
 */
@NullMarked
package dev.seawall.internal.lock;

import org.jspecify.annotations.NullMarked;
