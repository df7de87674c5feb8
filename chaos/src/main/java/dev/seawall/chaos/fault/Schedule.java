package dev.seawall.chaos.fault;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import dev.seawall.chaos.history.Event.Covering;
import dev.seawall.chaos.history.Event.DataLost;
import dev.seawall.chaos.history.Event.Episode;
import dev.seawall.chaos.history.Event.Failover;
import dev.seawall.chaos.history.Event.Relaying;
import dev.seawall.chaos.history.OutboxUse;
import dev.seawall.chaos.history.Recorder;
import dev.seawall.chaos.history.RunClock;
import dev.seawall.chaos.history.TestCache;
import dev.seawall.chaos.node.Database;
import dev.seawall.chaos.node.NodeCommand;
import dev.seawall.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** Takes a working fleet through one fault after another, and records the history in a directory. */
public final class Schedule {
    private final Deployment redis;
    private final Fleet fleet;
    private final RunClock clock;
    private final Recorder recorder;
    private List<RedisServer> replicas;

    private Schedule(Deployment redis, Fleet fleet, RunClock clock, Recorder recorder) {
        this.redis = redis;
        this.fleet = fleet;
        this.clock = clock;
        this.recorder = recorder;
        replicas = redis.replicas();
    }

    public static void run(Plan plan, String databaseUrl, Path directory, Consumer<Episode> progress)
            throws IOException, SQLException {
        Database.create(databaseUrl);
        try (Deployment redis = plan.topology().start(plan.replicas());
                Recorder recorder = new Recorder(directory, Recorder.SCHEDULE)) {
            RunClock clock = RunClock.start();
            IntFunction<NodeProcess> launcher = number -> new NodeProcess(
                    number, directory, clock, redis.uri(), databaseUrl, 31 * plan.seed() + number, plan.outbox());
            if (plan.outbox() != OutboxUse.NONE) {
                recorder.record(new Relaying(TestCache.OUTBOX_INTERVAL));
            }
            if (plan.outbox() == OutboxUse.COVER_OUTAGES) {
                recorder.record(new Covering(clock.now()));
            }
            try (Fleet fleet = new Fleet(clock, recorder, launcher)) {
                new Schedule(redis, fleet, clock, recorder).follow(plan, progress);
            } finally {
                Database.forEachVersion(databaseUrl, recorder::record);
            }
        }
    }

    private void follow(Plan plan, Consumer<Episode> progress) {
        // Random's first numbers are much the same for seeds that are close.
        Random random = new Random(new SplittableRandom(plan.seed()).nextLong()
                + plan.topology().name().hashCode());
        Iterator<Fault> faults = plan.deal(
                new Random(random.nextLong()),
                redis instanceof Deployment.Cluster cluster && cluster.group().canMoveSlotsAtomically());
        fleet.replenish();
        long end = clock.now() + MICROSECONDS.convert(plan.duration());
        rest(random);
        for (int dealt = 0; dealt < plan.named().size() || clock.now() < end; dealt++) {
            Episode episode = play(faults.next(), new Random(random.nextLong()));
            recorder.record(episode);
            progress.accept(episode);
            if (!episode.recovered()) {
                return;
            }
            rest(random);
        }
        fleet.shutDown(fleet.nodes());
    }

    private Episode play(Fault fault, Random random) {
        refillCanaries();
        long start = clock.now();
        FaultInjector inject = new FaultInjector(redis, fleet, clock, recorder, random);
        inject.carryOut(fault);
        redis.heal();
        boolean recovered = fleet.awaitRecovery();
        if (fault.losesData()) {
            recorder.record(new DataLost(start, clock.now()));
        }
        fleet.replenish();
        noteFailovers(inject.primaryStruckAt());
        return new Episode(fault.name(), recovered, refillCanaries(), start, clock.now());
    }

    /** Lets a write that the last fault lost be read, and makes sure that the next fault finds all well. */
    private void rest(Random random) {
        long start = clock.now();
        RunClock.sleep(random.nextInt(1200, 2500));
        redis.awaitHealthy();
        fleet.awaitRecovery();
        // On a machine that stalls, Redis fails over unasked.
        noteFailovers(start);
    }

    private void noteFailovers(long since) {
        redis.shards().forEach((primary, keys) -> {
            if (replicas.contains(primary)) {
                recorder.record(new Failover(primary.port(), keys, since, clock.now()));
            }
        });
        replicas = redis.replicas();
    }

    private boolean refillCanaries() {
        return fleet.nodes().get(0).tell(NodeCommand.REFILL_CANARIES);
    }
}
