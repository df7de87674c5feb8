package dev.seawall.cli.session;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.Invalidation;
import dev.seawall.Mode;
import dev.seawall.RedisUnavailableException;
import dev.seawall.cli.output.CommandException;
import dev.seawall.cli.output.Exit;
import dev.seawall.cli.output.Formats;
import dev.seawall.cli.output.Printer;
import dev.seawall.internal.admin.Admin;
import dev.seawall.internal.admin.Namespace;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An open namespace, with the steps that several commands share. */
public record Session(String name, Namespace namespace) implements AutoCloseable {
    /** Stands for the cache where the readers of tags are meant. */
    public static final String TAGS = "";

    /**
     * How far a change has got.
     *
     * @param everyNodeWithinMillis how long until every node must obey it; 0 if that is now, null if no node declares it
     * @param replicated false if a replica has not confirmed it
     */
    public record Propagation(@Nullable Long everyNodeWithinMillis, boolean replicated) {
        public void print(Printer out) {
            if (everyNodeWithinMillis != null) {
                out.line(
                        everyNodeWithinMillis == 0
                                ? "Every connected node sees this now."
                                : "Every connected node sees this within " + Formats.time(everyNodeWithinMillis) + ".");
            }
            if (!replicated) {
                out.line("A replica has not confirmed it. If Redis fails over now, run this again.");
            }
        }
    }

    public static Session open(Admin admin, String name) {
        try {
            return new Session(name, admin.openNamespace());
        } catch (NoSuchElementException missing) {
            throw new CommandException(Exit.NO_SUCH_NAME, String.valueOf(missing.getMessage()));
        }
    }

    /** Returns the cache's own mode, or ends the command if no node has built such a cache. */
    public Mode requireCache(String cache) {
        Map<String, Mode> known = namespace.modes().caches();
        Mode mode = known.get(cache);
        if (mode == null) {
            throw new CommandException(
                    Exit.NO_SUCH_NAME,
                    "The namespace '" + name + "' has no cache '" + cache + "'. "
                            + (known.isEmpty()
                                    ? "No node has built one yet."
                                    : "Its caches are: " + String.join(", ", known.keySet()) + "."));
        }
        return mode;
    }

    public boolean usesTags() {
        return !namespace.longestWindow(Set.of(TAGS), false).isZero();
    }

    public void deliver(List<Invalidation> invalidations) {
        try {
            namespace.deliver(invalidations);
        } catch (RedisUnavailableException failure) {
            throw new CommandException(
                    Exit.NO_REDIS,
                    "Redis did not confirm all of it. It is safe to run this again. "
                            + (namespace.reachesEveryPrimary()
                                    ? "To see why, run doctor as the same user."
                                    : failure.getMessage()));
        }
    }

    /** Waits for the replicas, and then as a writer does for the STRONG readers of the caches. */
    public Propagation settle(Set<String> caches) throws InterruptedException {
        boolean replicated = namespace.awaitReplicas();
        Duration strong = namespace.longestWindow(caches, true);
        Duration longest = namespace.longestWindow(caches, false);
        NANOSECONDS.sleep(strong.toNanos());
        return new Propagation(longest.isZero() ? null : longest.minus(strong).toMillis(), replicated);
    }

    @Override
    public void close() {
        namespace.close();
    }
}
