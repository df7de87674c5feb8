package dev.seawall.internal.cache;

/** The events that a cache counts. {@link dev.seawall.CacheStats} says what each means. */
public enum Counter {
    LOCAL_HITS,
    REDIS_HITS,
    MISSES,
    REJECTIONS,
    HIDDEN_ROWS,
    LOADS,
    REFRESHES,
    LOAD_FAILURES,
    SHED_LOADS,
    SHED_READS,
    REFUSED_FILLS,
    UNDECODABLE_ENTRIES,
    UNCACHEABLE_VALUES,
    STALE_ANSWERS,
    FALLBACK_ANSWERS,
    WRITES,
    COALESCED_WAITS,
    LOAD_SUCCESSES,
    LOAD_NANOS,
    AUDIT_MATCHES,
    AUDIT_MISMATCHES,
    AUDITS_UNDECIDED
}
