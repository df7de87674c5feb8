package dev.seawall.internal.recovery;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.internal.generation.Generations;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Failures;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.Link;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.runtime.Bugs;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The heartbeat on one link, which decides whether the link is trusted. It runs on the timer.
 *
 * <p>Trust takes two things. This node has replayed its own journal to the shard. And the shard has no open round, which
 * {@code heartbeat.lua} opens when writes may be missing, and closes once all nodes have replayed, or one of the
 * {@link Remedies} has made up for those that have not.
 */
final class ShardHeartbeat {
    private static final Logger log = LoggerFactory.getLogger(ShardHeartbeat.class);
    private static final Script SCRIPT =
            Script.onHash(ShardHeartbeat.class, "members.lua", "evidence.lua", "heartbeat.lua");
    private static final Script OPEN_WRITES = Script.onHash(ShardHeartbeat.class, "open_writes.lua");
    private static final Script WRITES_DELIVERED = Script.onHash(ShardHeartbeat.class, "writes_delivered.lua");
    private static final Duration ROUND_PERIOD = Duration.ofMillis(25);
    private static final Duration STEP_DOWN = Duration.ofSeconds(5);
    private static final long NO_WATERMARK = -1;
    private static final long UNSEEN_WATERMARK = -2;
    private static final String NO_ROSTER_WANTED = "-";

    private final Link link;
    private final LocalMember self;
    private final Rosters rosters;
    private final OldMembers oldMembers;
    private final Remedies remedies;
    private final UnloggedWriters unlogged;
    private final Keyspace keyspace;
    private final Redis redis;
    private final Journal journal;
    private final Generations generations;
    private final Clock clock;
    private final Timer timer;
    private final IntConsumer onServing;

    private State state;
    private int slot = -1;
    private int slotCeiling = Integer.MAX_VALUE;
    private long ceilingSetAt = Clock.NEVER;
    private volatile String key = "";
    private long storedWatermark = UNSEEN_WATERMARK;
    private int rewinds;
    private boolean replayed;
    private boolean flushing;
    private boolean relists;
    private String sentRosterVersion = "";
    private String ackedRound = "";
    private String remediedRound = "";
    private String suspicion = "";
    private boolean stopped;
    private volatile boolean newerFormat;
    private long servedAt = Clock.NEVER;
    private CompletableFuture<Void> pause = Futures.done();

    /** The script knows these by name. */
    private enum State {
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

    /**
     * What the script returned.
     *
     * @param wantsMembers whether the shard waits for a node to relist the members that it knew
     * @param isFullRoster whether {@code roster} lists all members, or the changes since the version that was sent
     * @param evidence why the verdict asks for a clear
     * @param suspicion the time and the evidence of the shard's latest, or nothing
     */
    private record Answer(
            String verdict,
            long redisMillis,
            String round,
            long watermark,
            int live,
            boolean wantsMembers,
            String rosterVersion,
            boolean isFullRoster,
            String evidence,
            String suspicion,
            List<String> roster) {
        static Answer of(Reply reply) {
            return new Answer(
                    reply.text(0),
                    reply.integer(1),
                    reply.text(2),
                    reply.integer(3),
                    (int) reply.integer(4),
                    reply.integer(5) == 1,
                    reply.text(6),
                    reply.integer(7) == 1,
                    reply.text(8),
                    reply.text(9),
                    IntStream.range(10, reply.items().size())
                            .mapToObj(reply::text)
                            .toList());
        }
    }

    /** {@code onServing} gets the number of live nodes, after each heartbeat that allows reads. */
    ShardHeartbeat(
            Link link,
            boolean reconnected,
            LocalMember self,
            Rosters rosters,
            Remedies remedies,
            UnloggedWriters unlogged,
            Keyspace keyspace,
            Redis redis,
            Journal journal,
            Generations generations,
            Clock clock,
            Timer timer,
            IntConsumer onServing) {
        this.link = link;
        this.self = self;
        this.rosters = rosters;
        oldMembers = new OldMembers(link, self, rosters);
        this.remedies = remedies;
        this.unlogged = unlogged;
        this.keyspace = keyspace;
        this.redis = redis;
        this.journal = journal;
        this.generations = generations;
        this.clock = clock;
        this.timer = timer;
        this.onServing = onServing;
        state = link.inheritedSlots() ? State.MOVED : reconnected ? State.BACK : State.NEW;
    }

    /** A link whose heartbeats have ended must not stay trusted. */
    void beat() {
        if (stopped || !link.isOpen()) {
            return;
        }
        try {
            send();
        } catch (RuntimeException | Error bug) {
            link.close(bug);
            Bugs.report(bug);
        }
    }

    private void send() {
        chooseKey();
        long watermark = journal.watermark();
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
                        timer)
                .exceptionally(bug -> {
                    Bugs.report(bug);
                    link.close(bug);
                    return null;
                }));
    }

    private void beatAfter(long nanos) {
        pause = timer.delay(nanos);
        Futures.detach(pause.thenRunAsync(this::beat, timer));
    }

    /** Cuts the pause before the next beat short. */
    void hurry() {
        pause.complete(null);
    }

    /** Returns the shard's members key, which is empty before the first beat. */
    String key() {
        return key;
    }

    void stop() {
        stopped = true;
    }

    CompletableFuture<Void> leave() {
        stop();
        state = State.LEFT;
        return replayed && journal.undelivered() == 0
                ? Futures.settled(link.send(command(journal.watermark())))
                : Futures.done();
    }

    CompletableFuture<Boolean> noWriteIsOlderThan(Duration age, Duration markTerm) {
        if (newerFormat) {
            return CompletableFuture.completedFuture(false);
        }
        return link.send(OPEN_WRITES.on(key, age.toMillis(), markTerm.toMillis()))
                .handle((reply, failure) -> failure == null && reply.integer(0) == 1);
    }

    CompletableFuture<Boolean> hadNoOldMemberFor(Duration time) {
        return oldMembers.wereAbsentFor(time, key);
    }

    CompletableFuture<Boolean> writesAreDelivered(long begunBy) {
        Stream<Object> times = Stream.of(NANOSECONDS.toMillis(clock.now() - begunBy), Rosters.DEAD_AFTER.toMillis());
        return link.send(WRITES_DELIVERED.on(
                        key, Stream.concat(times, rosters.missing().stream()).toArray()))
                .handle((reply, failure) -> failure == null && reply.integer(0) == 1);
    }

    /** Returns when the last heartbeat was sent whose answer let this node use the link. */
    long servedAt() {
        return servedAt;
    }

    private void chooseKey() {
        int highest = link.slotBelow(slotCeiling);
        if (highest < 0 || clock.now() - ceilingSetAt > STEP_DOWN.toNanos()) {
            slotCeiling = Integer.MAX_VALUE;
            highest = link.slotBelow(slotCeiling);
        }
        if (highest != slot && highest >= 0) {
            rosters.abandon(key);
            slot = highest;
            key = redis.keyInSlot(keyspace.members(), slot);
            storedWatermark = UNSEEN_WATERMARK;
            state = state == State.SERVING ? State.MOVED : state;
        }
    }

    private Command command(long watermark) {
        // A node that has yet to replay cannot use the answer.
        sentRosterVersion = replayed || stayedConnected() ? rosters.version(key) : NO_ROSTER_WANTED;
        LocalMember.Beat lastBeat = self.lastBeat(key);
        List<Object> arguments = new ArrayList<>(List.of(
                self.name(),
                state.name().toLowerCase(Locale.ROOT),
                link.server().runId(),
                NANOSECONDS.toMillis(clock.now() - link.server().startedBy()),
                storedWatermark,
                watermark,
                ackedRound,
                remediedRound,
                sentRosterVersion,
                self.replayWait().toMillis(),
                self.oldestWriteMillis(),
                lastBeat.server(),
                lastBeat.redisMillis(),
                link.isInProcess()));
        if (relists) {
            arguments.addAll(rosters.members(key));
        }
        return SCRIPT.on(key, arguments.toArray());
    }

    private boolean stayedConnected() {
        return state == State.SERVING || state == State.MOVED;
    }

    private void onAnswer(Answer answer, long sentAt, long sentWatermark) {
        if (answer.verdict().equals("newer")) {
            onNewerFormat();
            return;
        }
        newerFormat = false;
        relists = answer.wantsMembers();
        self.noteBeat(key, new LocalMember.Beat(link.server().runId(), answer.redisMillis()));
        journal.written().keepOn(link, key, answer.watermark() != storedWatermark);
        checkWatermark(answer.watermark(), sentWatermark);
        boolean settled = answer.verdict().equals("trust") || answer.verdict().equals("relay");
        boolean usable = !generations.hasNewerFormat();
        if (usable && replayed && (settled || answer.verdict().equals("witness"))) {
            serve(answer, sentAt);
        } else {
            link.distrust();
            state = State.WAITING;
        }
        if (answer.verdict().equals("all") || answer.verdict().equals("written")) {
            clear(answer);
        }
        boolean steady = !usable || (settled && state == State.SERVING);
        beatAfter(steady ? self.periodNanos() : Math.min(self.periodNanos(), ROUND_PERIOD.toNanos()));
        if (!replayed
                || journal.undelivered() > 0
                || (!settled && !answer.round().equals(ackedRound))) {
            flush(answer.round());
        }
    }

    /** A later version owns the members hash, so this node cannot tell what the shard lacks. It only sends its own writes. */
    private void onNewerFormat() {
        if (!newerFormat) {
            newerFormat = true;
            log.error(Generations.NEWER_FORMAT, key);
            if (!stayedConnected()) {
                journal.rewind(link, NO_WATERMARK);
            }
        }
        link.distrust();
        state = State.WAITING;
        storedWatermark = UNSEEN_WATERMARK;
        beatAfter(self.periodNanos());
        if (journal.undelivered() > 0) {
            flush("");
        }
    }

    private void checkWatermark(long found, long sent) {
        if (found == storedWatermark) {
            storedWatermark = sent;
            return;
        }
        // The connection never broke, so this is the same process. It may have lost the hash, but no write.
        if (stayedConnected() && (found == NO_WATERMARK || state == State.MOVED)) {
            replayed = true;
        } else {
            journal.rewind(link, found);
            rewinds++;
            replayed = false;
        }
        storedWatermark = found;
    }

    private void serve(Answer answer, long sentAt) {
        boolean regained = !link.isTrusted();
        if (regained) {
            // The round may have ended with a new epoch, which this shard's old entries must be checked against.
            generations.doubtAll();
        }
        Runnable trust = () -> link.trust(sentAt, answer.redisMillis());
        if (answer.verdict().equals("relay")) {
            remedies.awaitRelay(link, trust);
        } else {
            trust.run();
        }
        if (!answer.suspicion().equals(suspicion)) {
            suspicion = answer.suspicion();
            remedies.suspect(link, suspicion);
        }
        servedAt = sentAt;
        state = State.SERVING;
        if (answer.isFullRoster()) {
            rosters.replace(key, answer.rosterVersion(), answer.roster());
        } else {
            rosters.update(key, sentRosterVersion, answer.rosterVersion(), answer.roster());
        }
        oldMembers.noteRoster(key);
        unlogged.note(link, key, rosters.members(key), sentAt);
        if (regained) {
            redis.inUse(link);
            generations.readSoon();
        }
        onServing.accept(answer.live());
    }

    private void flush(String round) {
        if (flushing) {
            return;
        }
        flushing = true;
        int rewindsBefore = rewinds;
        Futures.detach(journal.flush(link)
                .thenAcceptAsync(
                        complete -> {
                            flushing = false;
                            if (complete && rewinds == rewindsBefore) {
                                boolean changed = !replayed || !ackedRound.equals(round);
                                replayed = true;
                                ackedRound = round;
                                if (changed) {
                                    hurry();
                                }
                            }
                        },
                        timer));
    }

    private void clear(Answer answer) {
        CompletableFuture<Boolean> cleared = answer.verdict().equals("written")
                ? remedies.clearWritten(link, key, answer.evidence())
                : remedies.clearAll(link, answer.evidence(), isFirstStart(answer));
        Futures.detach(cleared.thenAcceptAsync(
                acknowledged -> {
                    if (acknowledged) {
                        remediedRound = answer.verdict() + " " + answer.round();
                        hurry();
                    } else {
                        generations.checkFormat();
                    }
                },
                timer));
    }

    /** On an empty Redis, this node is the only member that anyone has heard of. */
    private boolean isFirstStart(Answer answer) {
        return rosters.members(key).isEmpty() && answer.evidence().contains("Redis is new");
    }

    private void onFailure(Throwable failure) {
        if (!Failures.isRedirect(failure)) {
            link.close(failure);
            redis.layoutMayHaveChanged();
            return;
        }
        // The slot is leaving this primary. Every node steps down to the same next one, until the layout catches up.
        slotCeiling = slot;
        ceilingSetAt = clock.now();
        redis.layoutMayHaveChanged();
        beatAfter(ROUND_PERIOD.toNanos());
    }
}
