package dev.seawall.bench.report;

/** The columns of the tables, in their order. */
public enum Metric {
    RATE("Operations a second"),
    NANOS("ns a hit"),
    BEAN_NANOS("ns a bean"),
    ALLOCATED("Bytes allocated"),
    SLOWDOWN("Time ÷ the load's"),
    LOADS("Loads"),
    COST("Cost"),
    BLOCKING("Blocking, µs"),
    ASYNCHRONOUS("Asynchronous, µs"),
    ANNOTATED("Annotations, µs"),
    TRACKED("With tracking, µs"),
    UNTRACKED("Without, µs"),
    HIT_TIME("Redis hit, µs"),
    MISS_TIME("Miss, µs"),
    TRANSACTION_MISS_TIME("Miss in a transaction, µs"),
    EVICT_TIME("Evict, µs"),
    PUT_TIME("Put, µs"),
    WRITE_TIME("Write, µs"),
    ENTRY_BYTES("Redis bytes an entry"),
    TRACKING_BYTES("Tracking bytes a key"),
    HEAP("Heap, MB"),
    LOCAL_COPIES("Local copies"),
    NODE_HEAP("Heap a node, MB"),
    THREADS("Threads"),
    NODE_THREADS("Threads a node"),
    P99("p99, µs"),
    LONGEST("Longest, ms"),
    QUERIES("Queries per 1,000 reads"),
    STALE("Stale per million reads"),
    LONG_STALE("Stale by over 1 s"),
    CORES("Cores used"),
    JVM_CPU("JVM CPU, µs"),
    REDIS_CPU("Redis CPU, µs"),
    PROXY_CPU("Proxy CPU, µs"),
    COMPILING("JIT busy, %");

    private final String heading;

    Metric(String heading) {
        this.heading = heading;
    }

    public boolean moreIsBetter() {
        return this == RATE;
    }

    /** Whether it shows its range also where it is not the first column. */
    boolean showsRange() {
        return this == TRANSACTION_MISS_TIME || this == EVICT_TIME || this == PUT_TIME || this == UNTRACKED;
    }

    public String heading() {
        return heading;
    }
}
