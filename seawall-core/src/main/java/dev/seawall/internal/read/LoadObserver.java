package dev.seawall.internal.read;

import dev.seawall.internal.gate.Priority;

/** Sees each call of a loader, for tracing. */
public interface LoadObserver {
    /** Wraps a loader. It is called on the thread that asks for the load, which may not be the one that runs it. */
    <K, V> Source.Rows<K, V> around(Source.Rows<K, V> loader, String cache, Priority priority);
}
