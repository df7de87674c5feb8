package dev.seawall.cdc;

import dev.seawall.Invalidation;
import java.util.Collection;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies rules to changes. A rule that fails costs a clear of its cache, and never an invalidation. */
final class Translator {
    private static final Logger LOG = LoggerFactory.getLogger(Translator.class);
    private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final LongAdder changes = new LongAdder();
    private final LongAdder failures = new LongAdder();
    private final AtomicLong quietUntil = new AtomicLong(System.nanoTime());

    void translate(TableMapping mapping, Change change, Collection<Invalidation> found) {
        changes.increment();
        for (Rule rule : mapping.rules()) {
            if (change.kind() == Change.Kind.TRUNCATE) {
                found.add(Invalidation.ofCache(rule.cache()));
                continue;
            }
            try {
                rule.apply(change, found);
            } catch (Exception | AssertionError | LinkageError | StackOverflowError failure) {
                found.add(Invalidation.ofCache(rule.cache()));
                report(mapping, rule, failure);
            }
        }
    }

    long changes() {
        return changes.sum();
    }

    long failures() {
        return failures.sum();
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
