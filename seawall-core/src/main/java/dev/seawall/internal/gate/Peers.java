package dev.seawall.internal.gate;

import java.util.function.IntSupplier;
import java.util.function.LongSupplier;

/**
 * What a gate knows of the other nodes. Both must be cheap to call, and must work in an outage.
 *
 * @param count the last known size of the fleet, with this node
 * @param millis a time on which the nodes agree
 */
public record Peers(IntSupplier count, LongSupplier millis) {}
