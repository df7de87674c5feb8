package dev.seawall.internal.tracking;

import dev.seawall.internal.generation.Tag;
import dev.seawall.internal.generation.Tags;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.recovery.Membership;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Timer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells Redis which version of the registry this node's commits heed, and learns the same of the whole fleet.
 *
 * <p>A watch comes into use once every live member has reported a version that has it. A node reports no newer version than
 * its oldest open commit knew, so each commit either names the watch beforehand, or is over before the first stored load begins.
 * A member that is silent is not waited for, since its view is then so old that its writes name {@link Registry#RECENT}.
 */
final class Reports {
    static final Duration TICK = Duration.ofMillis(100);

    private static final Logger log = LoggerFactory.getLogger(Reports.class);
    private static final Script SCRIPT = Script.onHash(Reports.class, "report.lua");
    private static final Duration IDLE_PERIOD = Duration.ofMillis(500);
    private static final Duration SWEEP_PERIOD = Duration.ofMinutes(1);
    private static final Duration VIEW_OUTLIVED = Registry.MAX_VIEW_AGE.plusMillis(500);
    private static final Duration LONGEST_COMMIT = Duration.ofHours(1);

    /** A node is a member a moment before its data source is wrapped. */
    private static final Duration TIME_TO_REPORT = Duration.ofSeconds(2);

    private final Registry registry;
    private final Membership membership;
    private final Journal journal;
    private final Tags tags;
    private final Clock clock;
    private final Timer timer;
    private final Duration silence;
    private final Set<Commit> commits = ConcurrentHashMap.newKeySet();
    private final Map<String, InUse> inUse = new ConcurrentHashMap<>();
    private volatile long wroteTagsAt = Clock.NEVER;

    // Only the timer touches these.
    private CompletableFuture<?> report = Futures.done();
    private long reportedVersion;
    private long reportedAt = Clock.NEVER;
    private long sweptAt = Clock.NEVER;
    private long settledVersion;
    private long coveredUpTo = Clock.NEVER;
    private String unreported = "";
    private long unreportedSince;
    private boolean warned;

    /** Compared by identity. */
    static final class Commit {
        private final long version;
        private final long begunAt;

        private Commit(long version, long begunAt) {
            this.version = version;
            this.begunAt = begunAt;
        }
    }

    private record InUse(long version, long since) {}

    Reports(
            Registry registry,
            Membership membership,
            Journal journal,
            Tags tags,
            Clock clock,
            Timer timer,
            Duration markTerm) {
        this.registry = registry;
        this.membership = membership;
        this.journal = journal;
        this.tags = tags;
        this.clock = clock;
        this.timer = timer;
        silence = Collections.max(List.of(markTerm, VIEW_OUTLIVED));
    }

    /** Holds back this node's reports until {@link #close}. The caller must take its view of the watches afterwards. */
    Commit open() {
        Commit commit = new Commit(registry.list().version(), clock.now());
        commits.add(commit);
        return commit;
    }

    /** Returns whether the registry has not changed since the commit was opened. */
    boolean isLatest(Commit commit) {
        return commit.version == registry.list().version();
    }

    void close(Commit commit) {
        commits.remove(commit);
    }

    void noteWriteOfTags() {
        wroteTagsAt = clock.now();
    }

    /** Returns whether every commit since the instant has heeded the watch. */
    boolean isInUseSince(String watch, long instant) {
        WatchList.Item item = registry.list().items().get(watch);
        InUse use = inUse.get(watch);
        return item != null && use != null && use.version() == item.version() && use.since() < instant;
    }

    void tick() {
        long now = clock.now();
        registry.noteCurrent();
        // Before the commits: one that they lack takes its view later.
        WatchList list = registry.list();
        commits.removeIf(commit -> now - commit.begunAt > LONGEST_COMMIT.toNanos());
        long version = commits.stream().mapToLong(commit -> commit.version).reduce(list.version(), Math::min);
        if (journal.undelivered() > 0) {
            version = Math.min(version, reportedVersion);
            coverUndelivered();
        }
        if (registry.takeLoss()) {
            log.warn("Every tracked cache is cleared. Evidence: Redis has lost a table or column that was watched.");
            invalidate(Registry.ALL);
        }
        if (now - sweptAt > SWEEP_PERIOD.toNanos()) {
            sweptAt = now;
            registry.sweep();
        }
        boolean hasNews = version != reportedVersion || settledVersion < list.version();
        if (report.isDone() && ((hasNews && !warned) || now - reportedAt >= IDLE_PERIOD.toNanos())) {
            send(version, now);
        }
    }

    /** A loader may read an entry that this node has yet to invalidate, and widen its tags to a watch that is new meanwhile. */
    private void coverUndelivered() {
        String tag = registry.tagForUnknown();
        long wroteAt = wroteTagsAt;
        if (tag != null && wroteAt > coveredUpTo && wroteAt > registry.currentAt() - VIEW_OUTLIVED.toNanos()) {
            coveredUpTo = wroteAt;
            invalidate(tag);
        }
    }

    private void send(long version, long now) {
        reportedVersion = version;
        reportedAt = now;
        CompletableFuture<@Nullable Reply> sent = Futures.orElse(
                membership.sendToMembers(
                        (key, node) -> SCRIPT.on(key, node, version, silence.toMillis(), VIEW_OUTLIVED.toMillis())),
                null);
        report = sent.thenAcceptAsync(
                reply -> {
                    if (reply != null && reply.link().isTrusted()) {
                        learn(Long.parseLong(reply.text(0)), reply.text(1));
                    }
                },
                timer);
        Futures.detach(report);
    }

    private void learn(long settled, String member) {
        WatchList list = registry.list();
        if (!member.isEmpty()) {
            settledVersion = 0;
            inUse.clear();
            noteUnreported(member, !list.items().isEmpty());
            return;
        }
        if (warned) {
            log.info("Every node reports its SQL, so tracked caches store again.");
        }
        unreported = "";
        warned = false;
        if (settled != settledVersion || settled != list.version()) {
            settledVersion = settled;
            long now = clock.now();
            inUse.keySet().retainAll(list.names());
            list.items().forEach((watch, item) -> {
                if (item.version() <= settled) {
                    inUse.merge(
                            watch,
                            new InUse(item.version(), now),
                            (old, next) -> old.version() == next.version() ? old : next);
                }
            });
        }
    }

    private void noteUnreported(String member, boolean hasWatches) {
        if (unreported.isEmpty()) {
            unreportedSince = clock.now();
        }
        unreported = member;
        boolean isOld = !member.contains(".");
        if (hasWatches && !warned && (isOld || clock.now() - unreportedSince > TIME_TO_REPORT.toNanos())) {
            warned = true;
            log.warn(
                    "Tracked caches are cleared and store nothing, because node {} does not report its SQL. {}",
                    member,
                    isOld ? "Upgrade it from version 0.1.0." : "Wrap its data source.");
            invalidate(Registry.ALL);
        }
    }

    private void invalidate(String name) {
        Tag tag = tags.named(name);
        tag.noteLocalWrite();
        Futures.whenDone(journal.deliver(tag.notice()), (acknowledged, failure) -> tag.noteLocalWrite());
    }
}
