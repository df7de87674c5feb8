package dev.seawall.internal.recovery;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.internal.runtime.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * This node's copy of each shard's list of members. A copy outlives its link, so that the members can be relisted on a
 * replica that was promoted without them. Only the timer may call any method but {@link #missing}.
 */
final class Rosters {
    /** A node that has been silent for this long is no longer expected back with a journal. */
    static final Duration DEAD_AFTER = Duration.ofMinutes(1);

    private static final int MAX_KEYS = 1024;
    private static final int MAX_MISSING = 4096;

    private final Map<String, Roster> byKey = Caffeine.newBuilder()
            .maximumSize(MAX_KEYS)
            .executor(Runnable::run)
            .<String, Roster>build()
            .asMap();

    private final Map<String, Boolean> missing;

    private record Roster(String version, Set<String> members) {
        static final Roster NONE = new Roster("", Set.of());
    }

    Rosters(Clock clock) {
        missing = Caffeine.newBuilder()
                .maximumSize(MAX_MISSING)
                .expireAfterWrite(DEAD_AFTER)
                .ticker(clock::now)
                .executor(Runnable::run)
                .<String, Boolean>build()
                .asMap();
    }

    /** Returns the version of the copy, which is empty if there is none. */
    String version(String key) {
        return byKey.getOrDefault(key, Roster.NONE).version();
    }

    Set<String> members(String key) {
        return byKey.getOrDefault(key, Roster.NONE).members();
    }

    void replace(String key, String version, List<String> members) {
        Set<String> listed = new HashSet<>(members);
        members(key).stream().filter(member -> !listed.contains(member)).forEach(this::noteMissing);
        byKey.put(key, new Roster(version, listed));
    }

    /** Applies changes of the form {@code +member} and {@code -member}, unless the copy has left their base version. */
    void update(String key, String base, String version, List<String> changes) {
        Roster roster = byKey.get(key);
        if (roster == null || !roster.version().equals(base)) {
            return;
        }
        for (String change : changes) {
            String member = change.substring(1);
            if (change.startsWith("+")) {
                roster.members().add(member);
            } else if (roster.members().remove(member)) {
                noteMissing(member);
            }
        }
        byKey.put(key, new Roster(version, roster.members()));
    }

    /** Records that a shard now lists its members under another key. */
    void abandon(String key) {
        members(key).forEach(this::noteMissing);
    }

    /** Returns the members that a list has lately stopped naming. If the list was lost, they may only be cut off. */
    Set<String> missing() {
        return missing.keySet();
    }

    private void noteMissing(String member) {
        missing.put(member, true);
    }
}
