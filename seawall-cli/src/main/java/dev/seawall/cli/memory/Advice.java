package dev.seawall.cli.memory;

import dev.seawall.cli.output.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** A way to save memory, or a risk, that a cache's figures show. */
record Advice(String cache, String rule, String text) {
    private static final int LONG_KEY = 48;
    private static final int LARGE_VALUE = 512;
    private static final int BIG_KEY = 512 * 1024;
    private static final int MANY_KEYS = 10_000;
    private static final int ENOUGH_FOR_A_WAVE = 200;
    private static final double WAVE = 0.5;

    /** Advice on sizes is kept for caches that hold this much of the namespace's memory. */
    private static final double WORTH_IT = 0.05;

    static List<Advice> on(Usage usage, long namespaceBytes) {
        String cache = usage.cache();
        if (usage.kind() != Owner.Kind.CACHE || cache == null) {
            return List.of();
        }
        List<Advice> advice = new ArrayList<>();
        BiConsumer<String, String> give = (rule, text) -> advice.add(new Advice(cache, rule, text));
        if (usage.memoryBytes() >= WORTH_IT * namespaceBytes) {
            onSizes(usage, give);
        }
        onRisks(usage, give);
        return advice;
    }

    private static void onSizes(Usage usage, BiConsumer<String, String> give) {
        double memory = usage.memoryBytes();
        long overhead = usage.memoryBytes() - usage.keyBytes() - usage.valueBytes();
        if (usage.mean(usage.keyBytes()) >= LONG_KEY && usage.keyBytes() >= memory / 4) {
            give.accept(
                    "long-keys",
                    "Keys average " + Formats.bytes(usage.mean(usage.keyBytes())) + ", and are "
                            + Formats.percent(usage.keyBytes() / memory)
                            + " of its memory. Use an id as the key, and shorten the namespace and the cache's name.");
        }
        if (usage.mean(usage.valueBytes()) >= LARGE_VALUE) {
            give.accept(
                    "large-values",
                    "Values average " + Formats.bytes(usage.mean(usage.valueBytes())) + ", and are "
                            + Formats.percent(usage.valueBytes() / memory)
                            + " of its memory. Cache only the fields that are read. If it uses JSON, try the default"
                            + " codec. If values repeat text, lower compressAbove.");
        }
        if (usage.keys() >= MANY_KEYS && overhead >= 0.4 * memory) {
            give.accept(
                    "small-entries",
                    "Redis's own " + Formats.bytes(usage.mean(overhead)) + " a key are "
                            + Formats.percent(overhead / memory)
                            + " of its memory, so smaller values would save little. Keep fewer keys: put what is read"
                            + " together in one entry, or shorten the TTL.");
        }
    }

    private static void onRisks(Usage usage, BiConsumer<String, String> give) {
        long biggest = usage.biggest().get(0).memoryBytes();
        if (biggest >= BIG_KEY) {
            give.accept(
                    "big-key",
                    "An entry takes " + Formats.bytes(biggest) + ". Redis serves nobody else while it copies one. Split"
                            + " the value, or lower maxValueBytes to keep such values out.");
        }
        long immortal = usage.expiring(Usage.Span.NEVER);
        if (immortal > 0) {
            give.accept(
                    "no-expiry",
                    Formats.count(immortal, "key has", "keys have") + " no expiry, which Seawall's always have. Another"
                            + " program writes under this prefix, and a volatile-* policy never evicts those keys.");
        }
        Usage.ExpiryPeak wave = usage.busiestExpiry();
        if (wave != null && immortal == 0 && usage.sampled() >= ENOUGH_FOR_A_WAVE && wave.share() >= WAVE) {
            give.accept(
                    "expiry-wave",
                    Formats.percent(wave.share()) + " of its keys expire within " + Formats.time(wave.windowMillis())
                            + " of each other, in " + Formats.time(wave.inMillis())
                            + ". Raise ttlJitter, so that their loads do not come at once.");
        }
    }
}
