package dev.seawall.cdc;

import dev.seawall.Invalidation;
import java.util.Collection;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies rules to changes. A rule that fails costs a clear of its cache, and never an invalidation. */
final class Translator {
    private static final Logger LOG = LoggerFactory.getLogger(Translator.class);
    private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final LongAdder looseKeys = new LongAdder();
    private final Set<String> looseColumnsLogged = ConcurrentHashMap.newKeySet();
    private final LongAdder failures = new LongAdder();
    private final AtomicLong quietUntil = new AtomicLong(System.nanoTime());

    /**
     * Adds what a change invalidates.
     *
     * @param isLoose tells whether a column compares equal to other text than it holds. The row {@code ABC} may then be
     *     cached as {@code abc}, {@code ábc} or with trailing spaces, and such keys cannot be listed.
     */
    void translate(TableMapping mapping, Change change, Predicate<String> isLoose, Collection<Invalidation> found) {
        for (Rule rule : mapping.rules()) {
            if (change.kind() == Change.Kind.TRUNCATE) {
                found.add(Invalidation.ofCache(rule.cache()));
                continue;
            }
            try {
                rule.apply(change, found, (cells, column) -> {
                    if (cells.hasOtherSpellings(column, isLoose) && !mapping.isExact(column)) {
                        clearForSpellings(mapping, rule, column, found);
                    }
                });
            } catch (Exception | AssertionError | LinkageError | StackOverflowError failure) {
                found.add(Invalidation.ofCache(rule.cache()));
                report(mapping, rule, failure);
            }
        }
    }

    long looseKeys() {
        return looseKeys.sum();
    }

    long failures() {
        return failures.sum();
    }

    private void clearForSpellings(TableMapping mapping, Rule rule, String column, Collection<Invalidation> found) {
        if (!found.add(Invalidation.ofCache(rule.cache()))) {
            return;
        }
        looseKeys.increment();
        if (looseColumnsLogged.add(mapping + "." + column)) {
            LOG.warn(
                    "Each change of {} clears the cache '{}', since its column {} is no text, or may ignore case, accents or"
                            + " trailing spaces, so that a row can be cached under many String keys. If keys are always"
                            + " spelled as the rule makes them, add exactText(\"{}\") to the mapping.",
                    mapping,
                    rule.cache(),
                    column,
                    column);
        }
    }

    private void report(TableMapping mapping, Rule rule, Throwable failure) {
        failures.increment();
        long now = System.nanoTime();
        long until = quietUntil.get();
        if (now - until >= 0 && quietUntil.compareAndSet(until, now + QUIET_NANOS)) {
            LOG.error(
                    "A row of {} could not be mapped, so the cache '{}' is cleared. This is logged once a minute.",
                    mapping,
                    rule.cache(),
                    failure instanceof ColumnValues.Unreadable ? failure : withoutMessage(failure));
        }
    }

    /** A message, such as that of a NumberFormatException, can quote the row. */
    private static Throwable withoutMessage(Throwable failure) {
        Throwable bare =
                new IllegalStateException("The rule threw " + failure.getClass().getName());
        bare.setStackTrace(failure.getStackTrace());
        return bare;
    }
}
