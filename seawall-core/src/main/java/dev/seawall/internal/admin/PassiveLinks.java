package dev.seawall.internal.admin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.seawall.RedisUnavailableException;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.Link;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.RedisSettings;
import dev.seawall.internal.redis.Server;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Links to the primaries, with no heartbeat on them. A heartbeat would make the command line a member of the
 * fleet, whose joining can open a round and clear every cache.
 */
final class PassiveLinks implements AutoCloseable {
    /** How long the other shards get once one has failed. */
    private static final Duration GRACE = Duration.ofMillis(500);

    /** Below the shortest time-out of a connection. */
    private static final int REPLICA_WAIT_MILLIS = 750;

    private static final int ROUND_TRIPS = 10;

    final Clock clock = new Clock();
    final Threads threads = new Threads(clock);
    final Redis redis;

    private final CompletableFuture<Void> ready = new CompletableFuture<>();

    PassiveLinks(RedisSettings settings, Keyspace keyspace) {
        redis = new Redis(settings, keyspace.probePrefix(), clock, threads);
        redis.start(() -> redis.links().forEach(this::trust));
        Futures.relay(redis.firstFailure().thenCompose(failed -> threads.timer().delay(GRACE.toNanos())), ready);
        ready.completeOnTimeout(null, settings.timeout().toMillis() * ROUND_TRIPS, MILLISECONDS);
    }

    /** Returns when every primary is linked, or one has failed. */
    void await() {
        Futures.join(ready);
    }

    /** A node trusts a link once no invalidation can be missing there. The command line serves no value, and need not wait. */
    private void trust(Link link) {
        long sentAt = clock.now();
        Futures.detach(Server.behind(link).send("TIME").thenAccept(time -> {
            if (time.isError()) {
                ready.completeExceptionally(
                        new RedisUnavailableException("Redis at " + link + " refuses TIME: " + time.error()));
                return;
            }
            link.trust(sentAt, Long.parseLong(time.text(0)) * 1000 + Long.parseLong(time.text(1)) / 1000);
            if (redis.trustsEveryPrimary()) {
                ready.complete(null);
            }
        }));
    }

    /** Returns false if some replica may lack what was sent. No journal would send it again after a failover. */
    boolean awaitReplicas() {
        return redis.links().stream().map(Server::behind).allMatch(PassiveLinks::awaitReplicas);
    }

    private static boolean awaitReplicas(Server primary) {
        try {
            long replicas = Server.replicasOnline(primary.info());
            return replicas == 0
                    || primary.ask("WAIT", replicas, REPLICA_WAIT_MILLIS)
                                    .number()
                                    .orElse(0)
                            >= replicas;
        } catch (RedisUnavailableException lost) {
            return false;
        }
    }

    @Override
    public void close() {
        redis.close();
        threads.close();
    }
}
