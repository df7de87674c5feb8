package dev.seawall.bench.report;

/** The columns of the tables, in their order. */
public enum Metric {
    RATE("Operations a second"),
    NANOS("ns a hit"),
    ALLOCATED("Bytes allocated"),
    P99("p99, µs"),
    JVM_CPU("JVM CPU, µs"),
    REDIS_CPU("Redis CPU, µs"),
    COMPILING("JIT busy, %");

    private final String heading;

    Metric(String heading) {
        this.heading = heading;
    }

    public String heading() {
        return heading;
    }
}
