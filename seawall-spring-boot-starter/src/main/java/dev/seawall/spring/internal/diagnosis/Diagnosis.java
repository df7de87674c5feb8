package dev.seawall.spring.internal.diagnosis;

import dev.seawall.CacheStats;
import dev.seawall.Mode;
import dev.seawall.NodeStats;
import dev.seawall.Seawall;
import dev.seawall.spring.internal.diagnosis.Finding.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Answers "is the database protected?" from a node's figures. Yes means that loads finish, that Redis stores them, and that
 * most reads need none.
 */
public final class Diagnosis {
    private static final double NEGLIGIBLE_LOADS_PER_SECOND = 5;
    private static final int TELLING_FAILURES = 3;
    private static final int TELLING_FILLS = 10;
    private static final double NEARLY_ALL = 0.9;
    private static final Duration LATE_HEARTBEAT = Duration.ofSeconds(2);
    private static final Duration LATE_OUTBOX = Duration.ofSeconds(30);
    private static final Duration GAP_IS_NEWS = Duration.ofMinutes(1);
    private static final Duration FAILURE_IS_NEWS = Duration.ofMinutes(1);
    private static final int NAMES_SHOWN = 3;

    private final History.View past;
    private final Period recent;
    private final NodeStats node;
    private final Rates rates;
    private final UndoCommands undo;
    private final List<Finding> findings = new ArrayList<>();

    private Diagnosis(History.View past, UndoCommands undo) {
        this.past = past;
        this.undo = undo;
        recent = past.recent();
        node = past.now().node();
        rates = recent.rates();
    }

    /** Returns at least one finding, the gravest first. */
    public static List<Finding> of(Seawall seawall, History.View past) {
        Diagnosis diagnosis = new Diagnosis(past, UndoCommands.of(seawall));
        diagnosis.examineRedis();
        diagnosis.examineLoads();
        diagnosis.examineFailures();
        diagnosis.examineGate();
        diagnosis.examineModes();
        diagnosis.examineMisses();
        diagnosis.examineAnswers();
        diagnosis.conclude();
        return diagnosis.findings.stream()
                .sorted(Comparator.comparing(Finding::kind))
                .toList();
    }

    private void examineRedis() {
        if (node.coveringOutage()) {
            add(Kind.OUTAGE_COVERED, redisProblem() + pressure());
        } else if (!node.usingRedis()) {
            add(
                    Kind.OUTAGE,
                    redisProblem() + pressure() + " The gate's limit is " + counted(node.loadLimit(), "load", "loads")
                            + " at once. " + outageAdvice());
        } else if (node.redisFull()) {
            add(
                    Kind.REDIS_FULL,
                    node.redisRefusal() + ". " + pressure()
                            + " Raise maxmemory, or set maxmemory-policy to volatile-lru.");
        } else if (node.redisRefusal() != null) {
            add(Kind.REDIS_REFUSES, node.redisRefusal() + ". " + pressure());
        } else if (node.heartbeatAge().compareTo(LATE_HEARTBEAT) > 0) {
            add(
                    Kind.REDIS_LATE,
                    "It has answered no heartbeat for " + seconds(node.heartbeatAge())
                            + ". Local entries stop answering after their max-staleness.");
        }
        if (node.outboxAge().compareTo(LATE_OUTBOX) > 0) {
            add(
                    Kind.OUTBOX_BEHIND,
                    "Its oldest invalidation has waited " + seconds(node.outboxAge())
                            + ", so old values may be served.");
        }
    }

    private String redisProblem() {
        return node.redisProblem() == null ? "" : node.redisProblem() + ". ";
    }

    private String outageAdvice() {
        if (node.coverProblem() != null) {
            return "The outbox is set to cover outages, and is not covering this one. " + node.coverProblem();
        }
        return past.whole().cachesWith(CacheStats::staleAnswers).isEmpty()
                ? "To answer from memory in an outage, use seawall.outbox.cover-outages on every node, or a cache's serve-stale-for."
                : "Caches with serve-stale-for answer from their last known values.";
    }

    private void examineLoads() {
        Collection<CacheStats> all = past.now().caches().values();
        int overdue = all.stream().mapToInt(CacheStats::overdueLoads).sum();
        Duration oldest = all.stream()
                .filter(cache -> cache.overdueLoads() > 0)
                .map(CacheStats::oldestLoadAge)
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
        addFor(
                cachesThat(cache -> cache.overdueLoads() > 0),
                overdue > 1 && rates.successes() == 0 ? Kind.LOADS_HANG : Kind.LOADS_OVERDUE,
                (overdue == 1
                                ? "A load of %s has been running for "
                                : overdue + " loads of %s have been running for up to ")
                        + seconds(oldest) + ". Look at the database, its locks and the connection pool.");

        // Only a load closes a breaker, so that of an idle cache says nothing of the database.
        addFor(
                cachesThat(CacheStats::breakerOpen).stream()
                        .filter(cache -> recent.rise(cache, CacheStats::misses) > 0)
                        .toList(),
                Kind.BREAKER_OPEN,
                "Loads of %s keep failing, so the breaker sheds them until a trial load succeeds.");
    }

    /** Many methods throw for a row that does not exist, so a few failures are no trouble. */
    private void examineFailures() {
        List<String> failing = recent.cachesWith(CacheStats::loadFailures);
        String detail = counted(rates.failures(), "load a second throws", "loads a second throw") + ", in %s.";
        // A quiet node takes longer than the recent seconds to fail that often.
        Period streak = past.sinceLastSuccess(FAILURE_IS_NEWS);
        List<String> failed = streak.cachesWith(CacheStats::loadFailures);
        long inARow = streak.rise(failed, CacheStats::loadFailures);
        if (mostlyFail(past.now().caches().keySet())
                || failing.stream().map(List::of).anyMatch(this::mostlyFail)) {
            addFor(failing, Kind.LOADS_FAIL, detail);
        } else if (inARow >= TELLING_FAILURES) {
            addFor(failed, Kind.LOADS_FAIL, "The last " + inARow + " loads all threw, in %s.");
        } else {
            addFor(failing, Kind.SOME_LOADS_FAIL, detail);
        }
    }

    private boolean mostlyFail(Collection<String> caches) {
        long failures = recent.rise(caches, CacheStats::loadFailures);
        return failures >= TELLING_FAILURES && failures > recent.rise(caches, CacheStats::loadSuccesses);
    }

    private void examineGate() {
        addFor(
                recent.cachesWith(CacheStats::shedReads),
                Kind.SHEDDING,
                counted(rates.shed(), "read a second gets", "reads a second get")
                        + " an error, a stale value or a fallback, in %s. " + pressure());
        // Counted by cache, since some have a gate of their own.
        if (recent.seconds() >= 1) {
            addFor(
                    recent.cachesWhere(cache -> recent.start().count(cache, CacheStats::queuedLoads) > 0
                            && recent.end().count(cache, CacheStats::queuedLoads) > 0),
                    Kind.QUEUEING,
                    "Loads of %s have been queueing for seconds. Those that wait too long will be shed.");
        }
    }

    private void examineModes() {
        Mode fleet = node.fleetMode();
        if (fleet != Mode.NORMAL) {
            findings.add(new Finding(
                    Kind.FLEET_SWITCHED_OFF,
                    "Every cache of every node is in " + fleet.name().toLowerCase(Locale.ROOT)
                            + ", so the database answers every read. " + pressure() + " " + undo.introduction(),
                    List.of(undo.ofFleet())));
        }
        if (fleet != Mode.BYPASS) {
            addForMode(
                    Mode.BYPASS,
                    Kind.CACHE_SWITCHED_OFF,
                    "Every read of %s bypasses the cache, and only the gate guards the database. " + pressure());
        }
        if (fleet == Mode.NORMAL) {
            addForMode(
                    Mode.SHADOW,
                    Kind.SHADOW,
                    "The database answers every read of %s, and the cache is only compared with it.");
        }
    }

    private void addForMode(Mode mode, Kind kind, String detail) {
        List<String> caches = cachesThat(cache -> cache.mode() == mode);
        if (!caches.isEmpty()) {
            findings.add(new Finding(
                    kind,
                    detail.replace("%s", namesOf(caches)) + " " + undo.introduction(),
                    caches.stream().limit(NAMES_SHOWN).map(undo::ofCache).toList()));
        }
    }

    /** Misses are no news where Redis or a kill switch explains them. */
    private void examineMisses() {
        if (findings.stream()
                .map(Finding::kind)
                .anyMatch(kind ->
                        kind.isOfRedis() || kind == Kind.FLEET_SWITCHED_OFF || kind == Kind.CACHE_SWITCHED_OFF)) {
            return;
        }
        addFor(
                recent.cachesWhere(this::storesNearlyNothing),
                Kind.NOT_STORED,
                "Nearly nothing that is loaded for %s reaches Redis. Writes overtake the loads, or the values cannot be cached, and then the log says why.");
        if (rates.loads() > NEGLIGIBLE_LOADS_PER_SECOND && rates.database() > rates.cached()) {
            add(Kind.MOSTLY_MISSES, pressure() + " A cache may be cold or in shadow, or its keys may seldom repeat.");
        }
    }

    private boolean storesNearlyNothing(String cache) {
        long lost = recent.rise(cache, stats -> stats.refusedFills() + stats.uncacheableValues());
        long loaded = recent.rise(cache, stats -> stats.misses() - stats.coalescedWaits());
        // Puts and refreshes are lost too, and that costs the database nothing while reads hit.
        return Math.min(lost, loaded) >= TELLING_FILLS && lost > NEARLY_ALL * loaded;
    }

    /** Wrong answers are rare and matter for longer, so they are looked for in the whole history. */
    private void examineAnswers() {
        Period whole = past.whole();
        addFor(
                whole.cachesWith(CacheStats::auditMismatches),
                Kind.MISMATCHES,
                "This happened in %s in the last minutes. Look for a write that Seawall is not told of.");
        addFor(
                whole.cachesWith(CacheStats::hiddenRows),
                Kind.HIDDEN_ROWS,
                "This happened in %s in the last minutes. Look for an insert that Seawall is not told of.");
        if (node.lostLocks() > whole.start().node().lostLocks()) {
            add(
                    Kind.LOST_LOCKS,
                    "In the last minutes a lock ended while it was held, so two holders may have overlapped.");
        }
        addFor(
                recent.cachesWith(CacheStats::fallbackAnswers),
                Kind.FALLBACKS,
                "Some reads of %s get the fallback in place of their row.");
        addFor(
                recent.cachesWith(CacheStats::uncacheableValues),
                Kind.UNCACHEABLE,
                "In %s, they are loaded anew for each read. The log says why.");
    }

    private void conclude() {
        History.Gap gap = past.lastGap();
        if (gap != null && past.now().time() - gap.end() < GAP_IS_NEWS.toMillis()) {
            add(
                    Kind.STOOD_STILL,
                    "There are no figures for " + seconds(Duration.ofMillis(gap.end() - gap.start()))
                            + ", which the charts show as a gap. Look for a long garbage collection, or a container that was paused.");
        }
        if (findings.stream().noneMatch(finding -> finding.level().isTrouble())) {
            add(Kind.PROTECTED, rates.reads() > 0 ? pressure() : "There are no reads just now.");
        }
    }

    private String pressure() {
        if (rates.reads() == 0) {
            return "No read has been answered in the last seconds.";
        }
        return "Each second, " + counted(rates.reads(), "read costs", "reads cost") + " the database "
                + (rates.loads() == 0 ? "nothing." : counted(rates.loads(), "load.", "loads."));
    }

    private List<String> cachesThat(Predicate<CacheStats> test) {
        return past.now().caches().entrySet().stream()
                .filter(cache -> test.test(cache.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Adds the finding if it concerns any cache. Their names take the place of {@code %s}. */
    private void addFor(List<String> caches, Kind kind, String detail) {
        if (!caches.isEmpty()) {
            add(kind, detail.replace("%s", namesOf(caches)));
        }
    }

    private void add(Kind kind, String detail) {
        findings.add(new Finding(kind, detail));
    }

    private static String namesOf(List<String> caches) {
        List<String> names = new ArrayList<>();
        caches.stream().limit(NAMES_SHOWN).forEach(cache -> names.add("'" + cache + "'"));
        if (caches.size() > NAMES_SHOWN) {
            names.add(String.format(Locale.US, "%,d more", caches.size() - NAMES_SHOWN));
        }
        String last = names.remove(names.size() - 1);
        return names.isEmpty() ? "cache " + last : "caches " + String.join(", ", names) + " and " + last;
    }

    private static String seconds(Duration time) {
        return time.toSeconds() + " s";
    }

    private static String counted(double rate, String one, String several) {
        String figure = rate < 10
                ? String.format(Locale.US, "%.1f", rate).replace(".0", "")
                : String.format(Locale.US, "%,.0f", rate);
        return figure + " " + (figure.equals("1") ? one : several);
    }
}
