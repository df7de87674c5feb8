package dev.seawall.internal.recovery;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.internal.generation.Generations;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Failures;
import dev.seawall.internal.redis.Link;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.runtime.Bugs;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * The heartbeat on one link, which decides whether the link is trusted. It runs on the timer.
 *
 * <p>Trust takes two things. This node has replayed its own journal to the shard. And the shard has no open round, which
 * {@code heartbeat.lua} opens when writes may be missing, and closes once all nodes have replayed or all caches are cleared.
 */
final class ShardHeartbeat {
    private static final Logger log = LoggerFactory.getLogger(ShardHeartbeat.class);
    private static final Script SCRIPT = Script.onHash(ShardHeartbeat.class, "heartbeat.lua");
    private static final Script OPEN_WRITES = Script.onHash(ShardHeartbeat.class, "open_writes.lua");
    private static final Script WRITES_DELIVERED = Script.onHash(ShardHeartbeat.class, "writes_delivered.lua");
    private static final Duration ROUND_PERIOD = Duration.ofMillis(25);
    private static final Duration STEP_DOWN = Duration.ofSeconds(5);
    private static final long NO_WATERMARK = -1;
    private static final long UNSEEN_WATERMARK = -2;

    private final Membership fleet;
    private final Link link;

    private Standing standing;
    private int slot = -1;
    private int slotCeiling = Integer.MAX_VALUE;
    private long ceilingSetAt = Clock.NEVER;
    private volatile String key = "";
    private long storedWatermark = UNSEEN_WATERMARK;
    private int rewinds;
    private boolean replayed;
    private boolean flushing;
    private String ackedRound = "";
    private String clearedRound = "";
    private boolean stopped;
    private volatile boolean newerFormat;
    private long servedAt = Clock.NEVER;
    private CompletableFuture<Void> pause = Futures.done();

    /** The members of a shard, and the token that changes with them. */
    record Roster(String version, List<String> nodes) {
        static final Roster NONE = new Roster("", List.of());
    }

    private enum Standing {
        /** The node has just started. */
        NEW,
        /** The node was cut off, and has a new link. */
        BACK,
        WAITING,
        SERVING,
        /** Serving, and a change of slots has given the shard another key for its members. */
        MOVED,
        LEFT
    }

    private record Answer(String verdict, long redisMillis, String round, long watermark, int live, Roster roster) {
        static Answer of(Reply reply) {
            List<String> nodes = IntStream.range(6, reply.items().size())
                    .mapToObj(reply::text)
                    .toList();
            return new Answer(
                    reply.text(0),
                    reply.integer(1),
                    reply.text(2),
                    reply.integer(3),
                    (int) reply.integer(4),
                    new Roster(reply.text(5), nodes));
        }
    }

    ShardHeartbeat(Membership fleet, Link link, boolean back) {
        this.fleet = fleet;
        this.link = link;
        standing = link.inheritedSlots() ? Standing.MOVED : back ? Standing.BACK : Standing.NEW;
    }

    void beat() {
        if (stopped || !link.isOpen()) {
            return;
        }
        chooseKey();
        long watermark = fleet.journal.watermark();
        CompletableFuture<Reply> heartbeat = link.send(command(watermark));
        Futures.detach(heartbeat
                .thenCombine(link.checkSlots(), (reply, checked) -> reply)
                .handleAsync(
                        (reply, failure) -> {
                            if (stopped) {
                                return null;
                            }
                            if (failure == null) {
                                onAnswer(Answer.of(reply), reply.sentAt(), watermark);
                            } else {
                                onFailure(failure);
                            }
                            return null;
                        },
                        fleet.timer)
                .exceptionally(bug -> {
                    Bugs.report(bug);
                    link.close(bug);
                    return null;
                }));
    }

    /** Cuts the pause before the next beat short. */
    void hurry() {
        pause.complete(null);
    }

    void stop() {
        stopped = true;
    }

    CompletableFuture<Void> leave() {
        stop();
        standing = Standing.LEFT;
        return replayed && fleet.journal.undelivered() == 0
                ? Futures.settled(link.send(command(fleet.journal.watermark())))
                : Futures.done();
    }

    CompletableFuture<Boolean> noWriteIsOlderThan(Duration age, Duration markTerm) {
        if (newerFormat) {
            return CompletableFuture.completedFuture(false);
        }
        return link.send(OPEN_WRITES.on(key, age.toMillis(), markTerm.toMillis()))
                .handle((reply, failure) -> failure == null && reply.integer(0) == 1);
    }

    CompletableFuture<Boolean> writesAreDelivered(long begunBy) {
        Stream<Object> times =
                Stream.of(NANOSECONDS.toMillis(fleet.clock.now() - begunBy), Membership.DEAD_AFTER.toMillis());
        return link.send(WRITES_DELIVERED.on(
                        key,
                        Stream.concat(times, fleet.missed.keySet().stream()).toArray()))
                .handle((reply, failure) -> failure == null && reply.integer(0) == 1);
    }

    /** Returns when the last heartbeat was sent whose answer let this node use the link. */
    long servedAt() {
        return servedAt;
    }

    private void chooseKey() {
        int highest = link.slotBelow(slotCeiling);
        if (highest < 0 || fleet.clock.now() - ceilingSetAt > STEP_DOWN.toNanos()) {
            slotCeiling = Integer.MAX_VALUE;
            highest = link.slotBelow(slotCeiling);
        }
        if (highest != slot && highest >= 0) {
            fleet.noteMissing(roster(), Roster.NONE);
            slot = highest;
            key = fleet.redis.keyInSlot(fleet.keyPrefix, slot);
            storedWatermark = UNSEEN_WATERMARK;
            standing = standing == Standing.SERVING ? Standing.MOVED : standing;
        }
    }

    private Command command(long watermark) {
        Roster roster = roster();
        List<Object> arguments = new ArrayList<>(List.of(
                fleet.node,
                standing.name().toLowerCase(Locale.ROOT),
                link.server().runId(),
                NANOSECONDS.toMillis(fleet.clock.now() - link.server().startedBy()),
                storedWatermark,
                watermark,
                ackedRound,
                clearedRound,
                roster.version(),
                fleet.replayWait.toMillis(),
                fleet.oldestWriteMillis()));
        if (!isUnbroken()) {
            arguments.addAll(roster.nodes());
        }
        return SCRIPT.on(key, arguments.toArray());
    }

    private Roster roster() {
        return fleet.rosters.getOrDefault(key, Roster.NONE);
    }

    private boolean isUnbroken() {
        return standing == Standing.SERVING || standing == Standing.MOVED;
    }

    private void onAnswer(Answer answer, long sentAt, long sentWatermark) {
        if (answer.verdict().equals("newer")) {
            standAside();
            return;
        }
        newerFormat = false;
        checkWatermark(answer.watermark(), sentWatermark);
        boolean settled = answer.verdict().equals("trust");
        boolean usable = !fleet.generations.hasNewerFormat();
        if (usable && replayed && (settled || answer.verdict().equals("witness"))) {
            serve(answer, sentAt);
        } else {
            link.distrust();
            standing = Standing.WAITING;
        }
        if (answer.verdict().equals("clear")) {
            clear(answer.round());
        }
        boolean calm = !usable || (settled && standing == Standing.SERVING);
        pause = fleet.timer.delay(calm ? fleet.periodNanos() : Math.min(fleet.periodNanos(), ROUND_PERIOD.toNanos()));
        Futures.detach(pause.thenRunAsync(this::beat, fleet.timer));
        if (!replayed
                || fleet.journal.undelivered() > 0
                || (!settled && !answer.round().equals(ackedRound))) {
            flush(answer.round());
        }
    }

    /** A later version keeps the members, so this node cannot tell what the shard lacks. It only sends its own writes. */
    private void standAside() {
        if (!newerFormat) {
            newerFormat = true;
            log.error(Generations.NEWER_FORMAT, key);
            if (!isUnbroken()) {
                fleet.journal.rewind(link, NO_WATERMARK);
            }
        }
        link.distrust();
        standing = Standing.WAITING;
        storedWatermark = UNSEEN_WATERMARK;
        pause = fleet.timer.delay(fleet.periodNanos());
        Futures.detach(pause.thenRunAsync(this::beat, fleet.timer));
        if (fleet.journal.undelivered() > 0) {
            flush("");
        }
    }

    private void checkWatermark(long found, long sent) {
        if (found == storedWatermark) {
            storedWatermark = sent;
            return;
        }
        // Behind an unbroken connection is the same process, which can have lost the hash but no write.
        if (isUnbroken() && (found == NO_WATERMARK || standing == Standing.MOVED)) {
            replayed = true;
        } else {
            fleet.journal.rewind(link, found);
            rewinds++;
            replayed = false;
        }
        storedWatermark = found;
    }

    private void serve(Answer answer, long sentAt) {
        boolean regained = !link.isTrusted();
        if (regained) {
            // The round may have ended with a new epoch, which this shard's old entries must be checked against.
            fleet.generations.doubtAll();
        }
        link.trust(sentAt, answer.redisMillis());
        servedAt = sentAt;
        standing = Standing.SERVING;
        if (!answer.roster().nodes().isEmpty()) {
            fleet.noteMissing(roster(), answer.roster());
            fleet.rosters.put(key, answer.roster());
        }
        if (regained) {
            fleet.redis.inUse(link);
            fleet.generations.readSoon();
        }
        fleet.served(answer.live());
    }

    private void flush(String round) {
        if (flushing) {
            return;
        }
        flushing = true;
        int rewindsBefore = rewinds;
        Futures.detach(fleet.journal
                .flush(link)
                .thenAcceptAsync(
                        complete -> {
                            flushing = false;
                            if (complete && rewinds == rewindsBefore) {
                                boolean news = !replayed || !ackedRound.equals(round);
                                replayed = true;
                                ackedRound = round;
                                if (news) {
                                    hurry();
                                }
                            }
                        },
                        fleet.timer));
    }

    private void clear(String round) {
        // A first start on an empty Redis comes this way too, and is not worth a warning.
        log.atLevel(roster().equals(Roster.NONE) ? Level.DEBUG : Level.WARN)
                .log("Redis at {} may lack writes that no node can replay. Every cache is cleared.", link);
        Futures.detach(fleet.journal
                .deliver(fleet.generations.newEpoch())
                .thenAcceptAsync(
                        acknowledged -> {
                            if (acknowledged) {
                                clearedRound = round;
                                hurry();
                            } else {
                                fleet.generations.checkFormat();
                            }
                        },
                        fleet.timer));
    }

    private void onFailure(Throwable failure) {
        if (!Failures.isRedirect(failure)) {
            link.close(failure);
            fleet.redis.layoutMayHaveChanged();
            return;
        }
        // The slot is leaving this primary. Every node steps down to the same next one, until the layout catches up.
        slotCeiling = slot;
        ceilingSetAt = fleet.clock.now();
        fleet.redis.layoutMayHaveChanged();
        pause = fleet.timer.delay(ROUND_PERIOD.toNanos());
        Futures.detach(pause.thenRunAsync(this::beat, fleet.timer));
    }
}
