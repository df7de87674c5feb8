package dev.seawall.internal.gate;

/** Which gate a cache's loads pass. */
public sealed interface GateChoice {
    /** The node's, which stands for the database. */
    record Shared() implements GateChoice {}

    /**
     * One that serves this cache alone.
     *
     * @param maxConcurrentLoads its hard cap, or 0 if not set
     */
    record Own(int maxConcurrentLoads) implements GateChoice {}

    /** None: every load runs at once. */
    record None() implements GateChoice {}
}
