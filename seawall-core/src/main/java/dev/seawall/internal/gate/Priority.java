package dev.seawall.internal.gate;

/** Who a load is for. */
public enum Priority {
    /** A caller is waiting for the value. */
    CALLER,
    /** Nobody is waiting, as in a refresh: the load gets only what callers leave. */
    BACKGROUND
}
