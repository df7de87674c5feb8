package dev.seawall.cli.session;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.Invalidation;
import dev.seawall.Mode;
import dev.seawall.RedisUnavailableException;
import dev.seawall.cli.output.CommandException;
import dev.seawall.cli.output.Exit;
import dev.seawall.cli.output.Page;
import dev.seawall.cli.output.Words;
import dev.seawall.internal.entry.Leases;
import dev.seawall.internal.entry.Marks;
import dev.seawall.internal.filter.FilterStore;
import dev.seawall.internal.generation.CacheGeneration;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.generation.Generations;
import dev.seawall.internal.generation.Modes;
import dev.seawall.internal.generation.ReaderWindows;
import dev.seawall.internal.generation.Tags;
import dev.seawall.internal.generation.Window;
import dev.seawall.internal.recovery.Backend;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Failures;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.RedisSettings;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.runtime.Tokens;
import dev.seawall.internal.write.Deliveries;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The core's protocol on a namespace that exists, used from outside its fleet. */
public final class Session implements AutoCloseable {
    /** Stands for the cache where the readers of tags are meant. */
    public static final String TAGS = "";

    private final Links links;
    private final String namespace;
    private final Keyspace keyspace;
    private final Backend backend;
    private final Deliveries deliveries;

    /**
     * How far a change has got.
     *
     * @param everyNodeWithinMillis how long until every node must obey it; 0 if that is now, null if no node declares it
     * @param replicated false if a replica has not confirmed it
     */
    public record Reach(@Nullable Long everyNodeWithinMillis, boolean replicated) {
        public void print(Page page) {
            if (everyNodeWithinMillis != null) {
                page.line(
                        everyNodeWithinMillis == 0
                                ? "Every connected node sees this now."
                                : "Every connected node sees this within " + Words.time(everyNodeWithinMillis) + ".");
            }
            if (!replicated) {
                page.line("A replica has not confirmed it. If Redis fails over now, run this again.");
            }
        }
    }

    private Session(Links links, String namespace, Keyspace keyspace) {
        this.links = links;
        this.namespace = namespace;
        this.keyspace = keyspace;
        links.await();
        // Checked before the core reads the hash, since it would create one that is missing.
        Map<String, String> fields = Futures.join(send(Command.getFields(keyPrefix(keyspace) + ":generations")))
                .fields();
        if (!"1".equals(fields.get("format"))) {
            throw new CommandException(
                    Exit.NO_SUCH_NAME,
                    fields.isEmpty()
                            ? "This Redis has no namespace '" + namespace + "'. Set --namespace to the application's."
                            : "The namespace '" + namespace
                                    + "' is in another version's format. Use that version's jar.");
        }
        Redis redis = links.redis;
        Clock clock = links.clock;
        Threads threads = links.threads;
        Tokens tokens = new Tokens();
        Generations generations = new Generations(redis, keyspace, clock, tokens, threads.timer());
        backend = new Backend(
                clock,
                threads,
                tokens,
                redis,
                generations,
                new Tags(redis, keyspace, clock, tokens, threads.sweeper()),
                new Leases(redis, clock, tokens, threads.timer()),
                new Marks(redis, clock, Duration.ofSeconds(10)),
                new Journal(redis, generations, Journal.Limits.DEFAULT));
        deliveries = new Deliveries(
                redis, backend.journal(), generations, backend.tags(), threads, tokens, clock, keyspace, cache -> null);
    }

    public static Session open(RedisSettings settings, String namespace) {
        Keyspace keyspace = new Keyspace(namespace);
        Links links = new Links(settings, keyspace);
        try {
            return new Session(links, namespace, keyspace);
        } catch (RuntimeException failure) {
            links.close();
            throw failure;
        }
    }

    /** Returns what every key of a namespace starts with. */
    public static String keyPrefix(Keyspace keyspace) {
        return keyspace.prefixOf("-").replaceFirst("-:$", "");
    }

    public Keyspace keyspace() {
        return keyspace;
    }

    /** Fails with a {@link RedisUnavailableException} that names the cause. */
    public CompletableFuture<Reply> send(Command command) {
        return explained(links.redis.tell(command));
    }

    public Modes modes() {
        return backend.generations().modes();
    }

    public Modes.Snapshot readModes() {
        return Futures.join(modes().read());
    }

    /** Returns the cache's own mode, or ends the command if no node has built such a cache. */
    public Mode requireCache(String cache) {
        Map<String, Mode> known = readModes().caches();
        Mode mode = known.get(cache);
        if (mode == null) {
            throw new CommandException(
                    Exit.NO_SUCH_NAME,
                    "The namespace '" + namespace + "' has no cache '" + cache + "'. "
                            + (known.isEmpty()
                                    ? "No node has built one yet."
                                    : "Its caches are: " + String.join(", ", known.keySet()) + "."));
        }
        return mode;
    }

    public boolean hasTag(String tag) {
        return !Futures.join(send(Command.get(backend.tags().named(tag).notice().key())))
                .isEmpty();
    }

    public boolean usesTags() {
        return !windowOf(Set.of(TAGS), true).isZero();
    }

    /** Returns the generation that a current entry carries. There is none if Redis lacks one of the tags. */
    public Optional<Generation> generationOf(String cache, List<String> tags) {
        // Checked first, since the core would create a tag that is missing.
        if (!tags.stream().allMatch(this::hasTag)) {
            return Optional.empty();
        }
        EntryGenerations entryGenerations = new EntryGenerations(
                backend.generations().follow(cache),
                tags.stream().distinct().map(backend.tags()::named).toList());
        return Optional.of(Futures.join(explained(entryGenerations.since(Clock.NEVER))));
    }

    /** Returns whether the cache has a key filter that says "no" to this key. */
    public boolean filterRejects(String cache, String keyText) {
        CacheGeneration followed = backend.generations().follow(cache);
        FilterStore store = new FilterStore(followed, keyspace, backend.redis(), backend.journal(), backend.clock());
        return Futures.join(explained(store.rejects(keyText)));
    }

    public void deliver(List<Invalidation> invalidations) {
        try {
            Futures.join(deliveries.deliver(invalidations));
        } catch (RedisUnavailableException failure) {
            throw new CommandException(
                    Exit.NO_REDIS,
                    "Redis did not confirm all of it. It is safe to run this again. "
                            + (links.redis.trustsEveryPrimary()
                                    ? "To see why, run doctor as the same user."
                                    : failure.getMessage()));
        }
    }

    /** Waits for the replicas, and then as a writer does for the STRONG readers of the caches. */
    public Reach settle(Set<String> caches) throws InterruptedException {
        boolean replicated = links.awaitReplicas();
        Duration strong = windowOf(caches, false);
        Duration longest = windowOf(caches, true);
        NANOSECONDS.sleep(strong.toNanos());
        return new Reach(longest.isZero() ? null : longest.minus(strong).toMillis(), replicated);
    }

    /** Returns the longest {@code maxStaleness} of the STRONG readers, or of all. */
    private Duration windowOf(Set<String> caches, boolean ofAll) {
        Generations generations = backend.generations();
        generations.readersOfTags().catchUpTo(links.clock.now()).join();
        // A STRONG writer is told of every reader's window, and any other only of the STRONG ones.
        return caches.stream()
                .map(cache -> new ReaderWindows(generations, cache, List.of(new Window(cache, Duration.ZERO, ofAll))))
                .map(ReaderWindows::window)
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    private static <T> CompletableFuture<T> explained(CompletableFuture<T> call) {
        return call.exceptionally(failure -> {
            throw Futures.causeOf(failure) instanceof RedisUnavailableException known
                    ? known
                    : new RedisUnavailableException("Redis refuses: " + Failures.describe(failure));
        });
    }

    @Override
    public void close() {
        links.close();
    }
}
