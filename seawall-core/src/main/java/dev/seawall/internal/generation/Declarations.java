package dev.seawall.internal.generation;

import dev.seawall.internal.redis.Link;
import dev.seawall.internal.runtime.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The windows that nodes have declared in the generations hash. Only the one read that is under way changes this.
 *
 * <p>A large hash logs its latest declarations, one line {@code <random> <until> <field>} each, so that a new cache does
 * not make every node read all of it. The log is in the field that every script deletes before it changes the hash, in
 * version 0.1.0 too, and only a declaration puts the old lines back. So as long as a line is in the log, the lines after
 * it are all that has changed since.
 */
final class Declarations {
    static final String LOG_FIELD = "";
    static final Duration TERM = Duration.ofMinutes(5);

    static final String CLEAR_MARK_PREFIX = "p:";

    private static final String NAME_PREFIX = "n:";
    private static final String KEY_CLASS_PREFIX = "k:";
    private static final Duration SHORTEST_READ_PERIOD = Duration.ofSeconds(10);
    private static final Duration READ_PERIOD_PER_WINDOW = Duration.ofMillis(10);

    /** A renewal falls due half a term early, and only a read of the whole hash notices that. */
    private static final Duration LONGEST_READ_PERIOD = Duration.ofMinutes(1);

    private static final Pattern TIME = Pattern.compile("\\d{1,15}");

    private final Clock clock;

    /** A declaration is remembered for its whole term, even if Redis loses it, as its node may be cut off. */
    private final Map<Window, Long> declaredUntil = new ConcurrentHashMap<>();

    private final Map<String, List<Window>> byCache = new ConcurrentHashMap<>();
    private final Set<Window> stored = new HashSet<>();
    private final NavigableSet<String> names = new ConcurrentSkipListSet<>();
    private final Map<String, Set<String>> keyClasses = new ConcurrentHashMap<>();
    private final Map<String, Long> clearMarkEnds = new HashMap<>();
    private volatile @Nullable String lastLine;

    Declarations(Clock clock) {
        this.clock = clock;
    }

    List<Window> of(String cache) {
        return byCache.getOrDefault(cache, List.of());
    }

    /** Returns a view of the cache names that the hash has held at the last read. */
    NavigableSet<String> cacheNames() {
        return Collections.unmodifiableNavigableSet(names);
    }

    /** Returns the classes that any node has had in the cache's keys, each by its name without the package. */
    Set<String> keyClassesOf(String cache) {
        return Set.copyOf(keyClasses.getOrDefault(cache, Set.of()));
    }

    /** Returns whether the last read found the window in Redis. */
    boolean isStored(Window window) {
        return stored.contains(window);
    }

    boolean needsRenewal(Window window) {
        return declaredUntil.getOrDefault(window, Clock.NEVER) <= clock.now() + TERM.toNanos() / 2;
    }

    /** Returns whether a writer has announced a clear, and has neither made it nor renewed its mark in time. */
    boolean hasLapsedClearMark() {
        return clearMarkEnds.values().stream().anyMatch(end -> end < clock.now());
    }

    boolean hasLog() {
        return lastLine != null;
    }

    /** Returns how long the log may stand in for the whole hash. It does not show a change that was made by hand. */
    Duration fullReadPeriod() {
        Duration period = READ_PERIOD_PER_WINDOW.multipliedBy(stored.size());
        return Collections.max(List.of(SHORTEST_READ_PERIOD, Collections.min(List.of(period, LONGEST_READ_PERIOD))));
    }

    /** Forgets what Redis holds, so that the next read is of the whole hash. */
    void reset() {
        stored.clear();
        clearMarkEnds.clear();
        lastLine = null;
    }

    /** Records a read of the whole hash, which follows a {@link #reset}. */
    void readAll(Map<String, String> fields, Link link) {
        fields.forEach((field, until) -> add(field, until, link));
        names.removeIf(name -> !fields.containsKey(NAME_PREFIX + name) && of(name).isEmpty());
        keyClasses.keySet().retainAll(names);
        lastLine = lastLineOf(fields.getOrDefault(LOG_FIELD, ""));
        declaredUntil.forEach((window, until) -> {
            if (until < clock.now()) {
                declaredUntil.remove(window);
                List<Window> rest = of(window.cache()).stream()
                        .filter(other -> !other.equals(window))
                        .toList();
                byCache.compute(window.cache(), (cache, all) -> rest.isEmpty() ? null : rest);
            }
        });
    }

    /** Records a read of the log. Returns how many lines were new, or -1 if anything else may have changed. */
    int readLog(String log, Link link) {
        int at = lastLine == null ? -1 : log.indexOf(lastLine);
        if (lastLine == null || at < 0) {
            return -1;
        }
        List<String> lines = log.substring(at + lastLine.length()).lines().toList();
        for (String line : lines) {
            String[] words = line.split(" ", 3);
            if (words.length < 3) {
                return -1;
            }
            add(words[2], words[1], link);
        }
        lastLine = lastLineOf(log);
        return lines.size();
    }

    private static @Nullable String lastLineOf(String log) {
        return log.endsWith("\n") ? log.substring(log.lastIndexOf('\n', log.length() - 2) + 1) : null;
    }

    private void addKeyClass(String cacheAndClass) {
        String[] parts = cacheAndClass.split("\t", 2);
        if (parts.length == 2) {
            keyClasses
                    .computeIfAbsent(parts[0], first -> ConcurrentHashMap.newKeySet())
                    .add(parts[1]);
        }
    }

    private void add(String field, String until, Link link) {
        if (field.startsWith(NAME_PREFIX)) {
            names.add(field.substring(NAME_PREFIX.length()));
        } else if (field.startsWith(KEY_CLASS_PREFIX)) {
            addKeyClass(field.substring(KEY_CLASS_PREFIX.length()));
        } else if (field.startsWith(CLEAR_MARK_PREFIX) && TIME.matcher(until).matches()) {
            clearMarkEnds.put(field, link.toLocal(Long.parseLong(until)));
        }
        Window window = Window.parse(field);
        if (window == null) {
            return;
        }
        stored.add(window);
        if (window.isOfCache()) {
            names.add(window.cache());
        } else if (window.cache().startsWith(Window.KEY_SHAPE)) {
            addKeyClass(window.cache().substring(Window.KEY_SHAPE.length()));
        }
        if (TIME.matcher(until).matches() && declaredUntil.put(window, link.toLocal(Long.parseLong(until))) == null) {
            byCache.put(
                    window.cache(),
                    Stream.concat(of(window.cache()).stream(), Stream.of(window))
                            .toList());
        }
    }
}
