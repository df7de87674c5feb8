package dev.seawall.cli.memory;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys of one owner. Counts and sums are estimates for all of them, made from {@code sampled} keys. */
record Usage(
        Owner.Kind kind,
        @Nullable String cache,
        long sampled,
        long keys,
        long keyBytes,
        long valueBytes,
        long memoryBytes,
        Map<String, Long> encodings,
        Map<String, Long> expiries,
        @Nullable ExpiryPeak busiestExpiry,
        List<BigKey> biggest) {

    record BigKey(String key, long memoryBytes) {
        static final Comparator<BigKey> BIGGEST_FIRST =
                Comparator.comparingLong(BigKey::memoryBytes).reversed().thenComparing(BigKey::key);
    }

    /** The window in which the largest share of the keys expires. */
    record ExpiryPeak(long inMillis, long windowMillis, double share) {}

    /** How soon a key expires. */
    enum Span {
        MINUTE("under1m", "<1 min", 60),
        TEN_MINUTES("under10m", "<10 min", 600),
        HOUR("under1h", "<1 h", 3600),
        DAY("under1d", "<1 day", 86_400),
        LATER("later", "later", Long.MAX_VALUE),
        NEVER("never", "never", 0);

        final String field;
        final String heading;
        private final long seconds;

        Span(String field, String heading, long seconds) {
            this.field = field;
            this.heading = heading;
            this.seconds = seconds;
        }

        static Span of(long ttlMillis) {
            return Stream.of(values())
                    .filter(span -> ttlMillis >= 0 && ttlMillis / 1000 < span.seconds)
                    .findFirst()
                    .orElse(NEVER);
        }
    }

    String label() {
        return new Owner(kind, cache).label();
    }

    long expiring(Span span) {
        return expiries.getOrDefault(span.field, 0L);
    }

    long mean(long sum) {
        return Math.round((double) sum / keys);
    }
}
