package dev.seawall.internal.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Estimates how long a key that nobody reads lasts on primaries that evict by LRU or LFU. That is the time in which their
 * keys turn over: at the pace of their evictions, or at the pace at which their memory fills, which tells of it beforehand.
 */
public final class EvictionForecast {
    private static final Duration ASK_EVERY = Duration.ofSeconds(1);
    private static final Duration ASK_OTHERS_EVERY = Duration.ofSeconds(10);

    /** A burst is remembered for about this long, since another may follow. */
    private static final Duration MEMORY = Duration.ofMinutes(1);

    private static final Pattern DATABASE = Pattern.compile("keys=\\d+,expires=(\\d{1,15}).*");

    private final Redis redis;
    private final Clock clock;
    private final Map<Link, Report> reports = new ConcurrentHashMap<>();

    /** {@code turnover} is the share of the keys that is replaced in a nanosecond. */
    private record Report(
            long at, boolean evictsByUse, boolean countsUses, double usedBytes, double evictions, double turnover) {}

    public EvictionForecast(Redis redis, Clock clock) {
        this.redis = redis;
        this.clock = clock;
    }

    /** Asks the primaries whose last report is old. Never fails. */
    public CompletableFuture<Void> update() {
        List<Link> links = redis.links();
        reports.keySet().retainAll(links);
        return Futures.quietly(
                Futures.all(links.stream().filter(this::isDue).map(this::ask).toList()));
    }

    /** Returns whether some primary may evict a key for not being read. */
    public boolean evictsByUse() {
        return reports.values().stream().anyMatch(Report::evictsByUse);
    }

    /** Returns whether some primary evicts by LFU. */
    public boolean countsUses() {
        return reports.values().stream().anyMatch(Report::countsUses);
    }

    /** Returns the nanoseconds that an unread key can expect where that is least, or {@link Long#MAX_VALUE}. */
    public long idleLife() {
        return (long) (1
                / reports.values().stream().mapToDouble(Report::turnover).max().orElse(0));
    }

    private boolean isDue(Link link) {
        Report last = reports.get(link);
        return link.isTrusted()
                && (last == null
                        || clock.now() - last.at >= (last.evictsByUse ? ASK_EVERY : ASK_OTHERS_EVERY).toNanos());
    }

    private CompletableFuture<Void> ask(Link link) {
        long now = clock.now();
        return Info.read(link.connection(), "default")
                .thenAccept(info -> reports.put(link, reportOf(info, now, reports.get(link))));
    }

    private static Report reportOf(Map<String, String> info, long now, @Nullable Report last) {
        // A server that does not say is taken to evict by LRU, as hosted ones mostly do.
        String policy = info.getOrDefault("maxmemory_policy", "volatile-lru");
        boolean byUse = !"0".equals(info.get("maxmemory")) && (policy.endsWith("-lru") || policy.endsWith("-lfu"));
        double used = numberIn(info, "used_memory");
        double evictions = numberIn(info, "evicted_keys");
        double turnover = 0;
        if (byUse && last != null) {
            double limit = numberIn(info, "maxmemory");
            double filled = limit == 0 ? 0 : (used - last.usedBytes) / limit;
            double evicted = (evictions - last.evictions) / Math.max(1, expiringKeysIn(info));
            double nanos = Math.max(SECONDS.toNanos(1), now - last.at);
            double remembered = last.turnover * Math.exp(-nanos / MEMORY.toNanos());
            turnover = Math.max(remembered, Math.max(filled, evicted) / nanos);
        }
        return new Report(now, byUse, byUse && policy.endsWith("-lfu"), used, evictions, turnover);
    }

    private static double numberIn(Map<String, String> info, String field) {
        String text = info.getOrDefault(field, "");
        return text.matches("\\d+") ? Double.parseDouble(text) : 0;
    }

    private static double expiringKeysIn(Map<String, String> info) {
        return info.values().stream()
                .map(DATABASE::matcher)
                .filter(Matcher::matches)
                .mapToDouble(database -> Double.parseDouble(database.group(1)))
                .sum();
    }
}
