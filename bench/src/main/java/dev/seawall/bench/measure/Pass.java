package dev.seawall.bench.measure;

import dev.seawall.bench.report.Metric;
import java.util.EnumMap;
import java.util.Map;

/** What one stretch of load did, and what it cost this JVM and Redis. */
public record Pass(
        long operations,
        long nanos,
        long p99Nanos,
        long longestNanos,
        double jvmMicros,
        long compilerMillis,
        RedisInfo before,
        RedisInfo after) {

    public double rate() {
        return operations * 1e9 / nanos;
    }

    public double microsEach() {
        return nanos / 1e3 / operations;
    }

    public double redisMicros() {
        return after.cpuMicros() - before.cpuMicros();
    }

    public long redisHits() {
        return after.hits() - before.hits();
    }

    public double compilingPercent() {
        return 100 * compilerMillis * 1e6 / nanos;
    }

    public Map<Metric, Double> figures() {
        Map<Metric, Double> figures = new EnumMap<>(Metric.class);
        figures.put(Metric.RATE, rate());
        figures.put(Metric.P99, p99Nanos / 1e3);
        figures.put(Metric.JVM_CPU, jvmMicros / operations);
        figures.put(Metric.REDIS_CPU, redisMicros() / operations);
        figures.put(Metric.COMPILING, compilingPercent());
        return figures;
    }
}
