package dev.seawall.drills;

import dev.seawall.testkit.RedisServer;
import io.lettuce.core.resource.ClientResources;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The Redis and the database of one demo. Whatever it puts in them has a random name, and goes on {@link #close}. */
final class Environment implements AutoCloseable {
    private final String name =
            "seawall_drills_" + UUID.randomUUID().toString().replace("-", "").substring(20);
    private final Cleanup cleanup = new Cleanup();
    private final RedisTarget redis;
    private final Database database;
    private int runs;

    /** For a null URI or URL it starts a server of its own. */
    Environment(@Nullable String redisUri, @Nullable String jdbcUrl) {
        try {
            ClientResources resources = ClientResources.create();
            cleanup.add(() -> Run.shutDown(resources));
            redis = RedisTarget.probe(
                    redisUri != null
                            ? redisUri
                            : cleanup.add(RedisServer.start()).uri(),
                    resources);
            database = cleanup.add(
                    new Database(jdbcUrl != null ? jdbcUrl : "jdbc:h2:mem:" + name + ";DB_CLOSE_ON_EXIT=FALSE", name));
            if (redisUri != null) {
                cleanup.add(() -> redis.deleteKeysStartingWith(name, resources));
            }
        } catch (RuntimeException e) {
            try (cleanup) {
                throw e;
            }
        }
    }

    /** The table's name, which is also what all Redis keys start with. */
    String name() {
        return name;
    }

    /** Runs a drill on new nodes, with fresh rows and an empty namespace. */
    Result execute(Drill drill, Contender contender) {
        try (Run run = new Run(contender, drill.settings(), redis, name + "_" + ++runs, database)) {
            drill.execute(run);
            return run.result();
        } catch (InterruptedException e) {
            throw new DemoException("Stopped during the drill " + drill.name() + ".");
        } catch (Exception e) {
            throw new DemoException("The drill " + drill.name() + " failed with " + contender.label(), e);
        }
    }

    @Override
    public void close() {
        cleanup.close();
    }
}
