package dev.seawall.spring.internal.config;

import static java.util.Objects.requireNonNullElse;

import dev.seawall.SeawallCache;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How long one cache keeps its values. The first four components are the sources of its TTL, in the order in which they
 * count. An adopted cache keeps what its manager does: no TTL by default, no jitter, and a null as long as a value.
 */
record CacheTtls(
        Property<Duration> own,
        RedisCacheSettings springSettings,
        Property<Duration> ofDefaults,
        Property<Duration> ofBoot,
        Property<Duration> absent,
        Property<Double> jitter) {
    private static final Duration USUAL = Duration.ofMinutes(10);
    private static final Duration USUAL_ABSENT = Duration.ofSeconds(30);
    private static final double USUAL_JITTER = 0.1;

    private Property<Duration> fixed() {
        Duration springs = springSettings.ttl();
        return own.or(new Property<>(RedisCacheSettings.SOURCE, springs == null ? null : withinLimits(springs)))
                .or(ofDefaults)
                .or(
                        springSettings.isAdopted()
                                ? new Property<>(RedisCacheSettings.SOURCE, CacheSetup.FOR_EVER)
                                : ofBoot);
    }

    private static Duration withinLimits(Duration ttl) {
        return Collections.max(List.of(Duration.ofMillis(1), Collections.min(List.of(ttl, CacheSetup.FOR_EVER))));
    }

    private Duration ttl() {
        return requireNonNullElse(fixed().value(), USUAL);
    }

    private boolean isByFunction() {
        return own.value() == null && springSettings.ttlOfEntry() != null;
    }

    void applyTo(SeawallCache.Builder<Object, Object> builder) {
        fixed().applyTo(builder::ttl);
        if (springSettings.isAdopted()) {
            // A name may hold a TTL that is shorter than the absent-ttl of the defaults.
            builder.absentTtl(absentTtl()).ttlJitter(0);
        } else {
            absent.applyTo(builder::absentTtl);
            if (own.value() == null && springSettings.ttlOfEntry() != null) {
                builder.ttlPerEntry(springSettings.ttlOfEntry());
            }
        }
        jitter.applyTo(builder::ttlJitter);
    }

    private Duration absentTtl() {
        if (springSettings.isAdopted()) {
            return Collections.min(List.of(requireNonNullElse(absent.value(), ttl()), ttl()));
        }
        return requireNonNullElse(absent.value(), Collections.min(List.of(USUAL_ABSENT, ttl().dividedBy(2))));
    }

    /** Returns null if the built cache's TTL holds. Adopted caches with several TTLs may share one that is built. */
    @Nullable
    Duration ofCall(Object key, @Nullable Object value) {
        if (!springSettings.isAdopted()) {
            return null;
        }
        Duration ofEntry = own.value() != null || springSettings.ttlOfEntry() == null
                ? null
                : springSettings.ttlOfEntry().apply(key, value);
        return ofEntry != null ? ofEntry : ttl();
    }

    /** Returns how this differs from Spring's Redis cache with the same configuration. */
    List<String> differences(boolean cachesNulls) {
        List<String> differences = new ArrayList<>();
        Duration springs = springSettings.layout() != null ? springSettings.ttl() : ofBoot.value();
        String before = StartReport.text(requireNonNullElse(springs, CacheSetup.FOR_EVER));
        if (springSettings.ttlOfEntry() != null) {
            if (!isByFunction()) {
                differences.add("the TtlFunction is not used");
            } else if (ttl().compareTo(CacheSetup.FOR_EVER) < 0) {
                differences.add("a value to which the TtlFunction gives no TTL lasts " + StartReport.text(ttl()));
            }
        } else if (!before.equals(StartReport.text(ttl()))) {
            differences.add(before.equals("none") ? "there is a TTL where there was none" : "the TTL is not " + before);
        }
        if (springSettings.isIdleBased()) {
            differences.add("a read does not extend the TTL");
        }
        double share = requireNonNullElse(jitter.value(), springSettings.isAdopted() ? 0 : USUAL_JITTER);
        if (share > 0) {
            differences.add("a TTL is shortened at random by up to " + Math.round(share * 100) + "%");
        }
        if (cachesNulls && absentTtl().compareTo(ttl()) < 0) {
            differences.add("a null lasts " + StartReport.text(absentTtl()));
        }
        return differences;
    }

    @Override
    public String toString() {
        return isByFunction() ? "by the TtlFunction" : StartReport.text(ttl());
    }
}
