package dev.seawall.spring.internal.dashboard;

import static dev.seawall.spring.internal.dashboard.Finding.Level.CRITICAL;
import static dev.seawall.spring.internal.dashboard.Finding.Level.GOOD;
import static dev.seawall.spring.internal.dashboard.Finding.Level.NOTICE;
import static dev.seawall.spring.internal.dashboard.Finding.Level.WARNING;

import dev.seawall.CacheStats;
import dev.seawall.Mode;
import dev.seawall.NodeStats;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;

/** Answers "is the database protected?" from a node's figures. */
final class Diagnosis {
    private static final double NEGLIGIBLE_LOADS_PER_SECOND = 5;
    private static final Duration LATE_OUTBOX = Duration.ofSeconds(30);
    private static final int NAMES_SHOWN = 3;

    private final Period recent;
    private final Period whole;
    private final NodeStats node;
    private final Rates rates;
    private final List<Finding> findings = new ArrayList<>();

    private Diagnosis(Period recent, Period whole) {
        this.recent = recent;
        this.whole = whole;
        node = recent.end().node();
        rates = recent.rates();
    }

    /** Load is judged by the recent period. Wrong answers are rare and matter for longer, so they are looked for in the whole. */
    static List<Finding> of(Period recent, Period whole) {
        Diagnosis diagnosis = new Diagnosis(recent, whole);
        diagnosis.examineRedis();
        diagnosis.examineLoads();
        diagnosis.examineModes();
        diagnosis.examineAnswers();
        diagnosis.conclude();
        return diagnosis.findings.stream()
                .sorted(Comparator.comparing(Finding::level))
                .toList();
    }

    private void examineRedis() {
        if (node.coveringOutage()) {
            add(
                    WARNING,
                    "Redis is out, and the outbox keeps local entries current",
                    pressure() + " " + node.redisProblem());
        } else if (!node.usingRedis()) {
            String advice = recent.cachesWith(CacheStats::staleAnswers).isEmpty()
                    ? "To answer from memory in an outage, use seawall.outbox.cover-outages on every node, or a cache's"
                            + " serve-stale-for. "
                    : "Caches with serve-stale-for answer from their last known values. ";
            add(
                    WARNING,
                    "Redis is out, and the gate is guarding the database",
                    pressure() + " At most " + node.loadLimit() + " run at once. " + advice + node.redisProblem());
        }
        if (node.outboxAge().compareTo(LATE_OUTBOX) > 0) {
            add(
                    WARNING,
                    "The outbox is behind",
                    "Its oldest invalidation has waited " + node.outboxAge().toSeconds()
                            + " s, so old values may be served.");
        }
    }

    private void examineLoads() {
        // Only a load closes a breaker, so that of an idle cache says nothing of the database.
        List<String> missing = recent.cachesWith(CacheStats::misses);
        addFor(
                cachesThat(CacheStats::breakerOpen).stream()
                        .filter(missing::contains)
                        .toList(),
                CRITICAL,
                "The database is not answering",
                "The breaker is open for %s, so misses are shed until a probe succeeds.");
        addFor(
                recent.end().caches().keySet().stream()
                        .filter(cache -> recent.ratesOf(cache).shed() > 0)
                        .toList(),
                CRITICAL,
                "Reads are being shed to protect the database",
                figure(rates.shed()) + " reads a second get an error, a stale value or a fallback, in %s. "
                        + pressure());
        // Many methods throw for a row that does not exist, so a few failures are no trouble.
        addFor(
                recent.cachesWith(CacheStats::loadFailures),
                rates.failures() > rates.loads() / 2 ? WARNING : NOTICE,
                "Loads are failing",
                figure(rates.failures()) + " loads a second throw, in %s.");
        if (node.queuedLoads() > 0 && recent.start().node().queuedLoads() > 0) {
            add(
                    WARNING,
                    "Loads are waiting at the gate",
                    node.runningLoads() + " are running and " + node.queuedLoads()
                            + " queued. Those that wait too long will be shed.");
        }
    }

    private void examineModes() {
        List<String> bypassed = cachesThat(cache -> cache.mode() == Mode.BYPASS);
        addFor(
                bypassed,
                WARNING,
                "The kill switch is on",
                "Every read of %s bypasses the cache, and only the gate guards the database. " + pressure());
        if (node.usingRedis()
                && bypassed.isEmpty()
                && rates.loads() > NEGLIGIBLE_LOADS_PER_SECOND
                && rates.database() > rates.cached()) {
            add(
                    WARNING,
                    "Most reads reach the database",
                    pressure() + " A cache may be cold or in shadow, or its keys may seldom repeat.");
        }
        addFor(
                cachesThat(cache -> cache.mode() == Mode.SHADOW),
                NOTICE,
                "Shadow mode is on",
                "The database answers every read of %s, and the cache is only compared with it.");
    }

    private void examineAnswers() {
        addFor(
                whole.cachesWith(CacheStats::auditMismatches),
                WARNING,
                "Cached values differed from the database",
                "This happened in %s in the last minutes. Look for a write that Seawall is not told of.");
        addFor(
                whole.cachesWith(CacheStats::hiddenRows),
                WARNING,
                "A key filter hid rows",
                "This happened in %s in the last minutes. Look for an insert that Seawall is not told of.");
        addFor(
                recent.cachesWith(CacheStats::fallbackAnswers),
                NOTICE,
                "Fallbacks are answering",
                "Some reads of %s do not get their row.");
        addFor(
                recent.cachesWith(CacheStats::uncacheableValues),
                NOTICE,
                "Some values cannot be cached",
                "They are loaded for each read of %s. The log says why.");
    }

    private void conclude() {
        if (findings.stream().allMatch(finding -> finding.level() == NOTICE)) {
            add(
                    GOOD,
                    "The database is protected",
                    rates.reads() > 0 ? pressure() : "Redis is in use, and there are no reads just now.");
        }
    }

    private String pressure() {
        return "Each second, " + figure(rates.reads()) + " reads cost the database " + figure(rates.loads())
                + " loads.";
    }

    private List<String> cachesThat(Predicate<CacheStats> test) {
        return recent.end().caches().entrySet().stream()
                .filter(cache -> test.test(cache.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Adds the finding if it concerns any cache. Their names take the place of {@code %s}. */
    private void addFor(List<String> caches, Finding.Level level, String title, String detail) {
        if (!caches.isEmpty()) {
            int more = caches.size() - NAMES_SHOWN;
            String names = more > 0
                    ? String.join(", ", caches.subList(0, NAMES_SHOWN)) + " and " + more + " more"
                    : String.join(", ", caches);
            add(level, title, detail.replace("%s", names));
        }
    }

    private void add(Finding.Level level, String title, String detail) {
        findings.add(new Finding(level, title, detail));
    }

    private static String figure(double rate) {
        return rate < 10
                ? String.format(Locale.US, "%.1f", rate).replace(".0", "")
                : String.format(Locale.US, "%,.0f", rate);
    }
}
