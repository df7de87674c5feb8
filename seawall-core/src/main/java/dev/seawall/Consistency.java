package dev.seawall;

/** How soon a read on another node sees a write. On the writing node, it does at once. */
public enum Consistency {
    /** Within {@code maxStaleness} of the write's return, and usually within one round trip. */
    BOUNDED,

    /**
     * As soon as the write has returned. Hits are still local. Each write takes {@code maxStaleness} longer, and is
     * refused if Redis cannot be reached.
     */
    STRONG
}
