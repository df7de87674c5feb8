package dev.seawall.internal.generation;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.stream.Collectors.joining;

import dev.seawall.RedisUnavailableException;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Failures;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.redis.Watch;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.InvalidationCounter;
import dev.seawall.internal.runtime.Timer;
import dev.seawall.internal.runtime.Tokens;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the namespace's one hash of generations. A cache's generation joins the epoch, which changes when the past
 * cannot be trusted, with the cache's own last clear.
 */
public final class Generations {
    /** Allows for a read that was already under way, and for one that a clear overtakes. */
    static final int MAX_READS = 4;

    static final String EPOCH = "epoch";
    public static final String NEWER_FORMAT =
            "A later version of Seawall has given {} a newer format. This node leaves it alone,"
                    + " and reads from the database. Upgrade the node, or delete that key once no later version is running.";

    private static final Logger log = LoggerFactory.getLogger(Generations.class);
    private static final Pattern LATER_FORMATS = Pattern.compile("0*([2-9]|[1-9]\\d+)");

    private static final Script SCRIPT = Script.onHash(Generations.class, "generations.lua");

    private static final Pattern STAMP = Pattern.compile("(\\p{XDigit}{16}):(\\d{1,15})");

    /** Also keeps the hash among the recently used keys, away from eviction. */
    private static final Duration REREAD = Duration.ofSeconds(1);

    /** A smaller hash is about as short as its log would be. */
    private static final int FIELDS_WORTH_A_LOG = 32;

    private final Redis redis;
    private final Clock clock;
    private final Tokens tokens;
    private final Timer timer;
    private final String key;
    private final Modes modes;
    private final List<CacheGeneration> caches = new CopyOnWriteArrayList<>();
    private final Declarations declarations;
    private final Set<Window> tagWindows = ConcurrentHashMap.newKeySet();
    private final AtomicLong readsBegun = new AtomicLong();
    private final AtomicReference<@Nullable CompletableFuture<Void>> reading = new AtomicReference<>();

    private final AtomicBoolean newerFormat = new AtomicBoolean();
    private volatile @Nullable Reply lastRead;
    private volatile long suspectBefore = Clock.NEVER;

    // Only the read that is under way changes these.
    private volatile @Nullable HashSnapshot snapshot;
    private long fullReadAt = Clock.NEVER;

    /** The windows that the last read found missing or due, so that a new cache does not cost a look at all the others. */
    private final List<Window> lacking = new ArrayList<>();

    private record Stamp(int random, long time) {
        static final Stamp NONE = new Stamp(0, 0);

        static Stamp parse(@Nullable String text) {
            Matcher parts = STAMP.matcher(Objects.requireNonNullElse(text, ""));
            return parts.matches()
                    ? new Stamp((int) HexFormat.fromHexDigitsToLong(parts.group(1)), Long.parseLong(parts.group(2)))
                    : NONE;
        }
    }

    public Generations(Redis redis, Keyspace keyspace, Clock clock, Tokens tokens, Timer timer) {
        this.redis = redis;
        this.clock = clock;
        this.tokens = tokens;
        this.timer = timer;
        key = keyspace.generations();
        declarations = new Declarations(clock);
        modes = new Modes(this, redis, key, clock, tokens);
        timer.every(REREAD, this::readSoon);
    }

    /** Follows a cache that this node defines. A long tombstone is declared for the writers that do not. */
    public CacheGeneration register(
            Window window, boolean tagged, @Nullable Duration longTombstone, boolean startsInShadow) {
        List<Window> windows = new ArrayList<>(List.of(window));
        if (tagged) {
            windows.add(addTagWindow(window));
        }
        if (longTombstone != null) {
            windows.add(Window.ofTombstones(window.cache(), longTombstone));
        }
        if (startsInShadow) {
            windows.add(Window.ofShadowStart(window.cache()));
        }
        return add(new CacheGeneration(this, window.cache(), List.copyOf(windows), clock));
    }

    /** Follows a cache that this node writes to and never reads, so it declares nothing. */
    public CacheGeneration follow(String cache) {
        return add(new CacheGeneration(this, cache, List.of(), clock));
    }

    public void unfollow(CacheGeneration cache) {
        caches.remove(cache);
        cache.doubt();
    }

    private CacheGeneration add(CacheGeneration cache) {
        cache.doubt();
        caches.add(cache);
        readSoon();
        return cache;
    }

    /** Returns the invalidation of a whole cache. */
    public Notice clearOf(CacheGeneration cache) {
        return renewal(cache.field(), cache, cache::doubt);
    }

    /**
     * The mark of a clear that a write will make at its end. Unlike that of a key, it keeps nothing out of the cache. But once
     * it lapses, the first node to read it clears the cache in the writer's place.
     */
    public final class ClearMark {
        private final CacheGeneration cache;
        private final String field;

        public ClearMark(CacheGeneration cache) {
            this.cache = cache;
            field = Declarations.CLEAR_MARK_PREFIX + tokens.nextText() + ":" + cache.name();
        }

        /** Sets or renews the mark, and completes when Redis has answered or is known to be away. */
        public CompletableFuture<Void> set(Duration term) {
            return Futures.quietly(redis.tell(
                    SCRIPT.on(key, tokens.nextText(), "", term.toMillis(), false, declarations.hasLog(), field)));
        }

        /** Returns the clear, which also removes the mark. */
        public Notice end() {
            return renewal(cache.field(), cache.field() + "\n" + field, cache, cache::doubt);
        }
    }

    /** Returns one invalidation of several caches, which this node need not define. */
    public Notice clearOf(Collection<String> names) {
        return renewal(names.stream().map(CacheGeneration::fieldOf).collect(joining("\n")), null, this::doubtAll);
    }

    /** Makes the entries of every cache suspect that were stored before the instant. Only the timer may call this. */
    public void suspectUpTo(long instant) {
        long known = suspectBefore;
        suspectBefore = Math.max(known, instant);
    }

    long suspectBefore() {
        return suspectBefore;
    }

    /** Returns the invalidation of every cache in the namespace, whichever nodes use it. */
    public Notice newEpoch() {
        return renewal(EPOCH, null, this::doubtAll);
    }

    /** Returns the window under which a cache reads tagged entries, which this node's writes of tags heed from now on. */
    Window addTagWindow(Window ofCache) {
        Window ofTags = new Window(Window.TAGS, ofCache.length(), ofCache.strong());
        tagWindows.add(ofTags);
        return ofTags;
    }

    /** A STRONG cache of this node may hold tagged values that only other nodes have met, so their word counts as its own. */
    public ReaderWindows readersOfTags() {
        List<Window> own = new ArrayList<>(tagWindows);
        for (Window declared : windowsOf(Window.TAGS)) {
            if (declared.strong()
                    && caches.stream().anyMatch(cache -> cache.readers().isStrong())) {
                own.add(declared);
            }
        }
        return new ReaderWindows(this, Window.TAGS, own);
    }

    /** Completes when this node knows the hash as it was at the instant, or later. */
    CompletableFuture<Void> since(long instant) {
        Reply known = lastRead;
        Watch watch = known == null ? null : known.watch();
        if ((known != null && known.sentAt() > instant) || (watch != null && watch.confirmedAt() > instant)) {
            return Futures.done();
        }
        return Objects.requireNonNullElse(reading.get(), Futures.done()).thenCompose(earlier -> read());
    }

    /** Completes when this node has made a read of the hash that began after this call. */
    public CompletableFuture<Void> catchUp() {
        return Futures.quietly(Objects.requireNonNullElse(reading.get(), Futures.done()))
                .thenCompose(earlier -> read());
    }

    /** Called at each heartbeat, so that a node learns of a new mode within W even if no push will tell it. */
    public void readUnlessWatched() {
        Reply known = lastRead;
        Watch watch = known == null ? null : known.watch();
        if ((watch == null || watch.isBroken()) && reading.get() == null) {
            readSoon();
        }
    }

    /** Returns the generation that the hash's fields give a cache. */
    public static int idOf(Map<String, String> fields, String cache) {
        // Not an exclusive or: a clear that finds the hash lost gives both stamps the same random number.
        return 31 * Stamp.parse(fields.get(EPOCH)).random()
                + Stamp.parse(fields.get(CacheGeneration.fieldOf(cache))).random();
    }

    public NavigableSet<String> cacheNames() {
        return declarations.cacheNames();
    }

    public Set<String> keyClassesOf(String cache) {
        return declarations.keyClassesOf(cache);
    }

    /** Returns the latest read of the whole hash. It is no older than any generation that a cache has learned. */
    public @Nullable HashSnapshot snapshot() {
        return snapshot;
    }

    public Modes modes() {
        return modes;
    }

    public String key() {
        return key;
    }

    /** While this holds, the node cannot tell which entries have been cleared, and trusts no link. */
    public boolean hasNewerFormat() {
        return newerFormat.get();
    }

    public void doubtAll() {
        caches.forEach(CacheGeneration::doubt);
    }

    InvalidationCounter invalidations() {
        return redis.invalidations();
    }

    long readsBegun() {
        return readsBegun.get();
    }

    List<Window> windowsOf(String cache) {
        return declarations.of(cache);
    }

    /** Starts a read, or joins the one under way. */
    CompletableFuture<Void> read() {
        return Futures.shared(reading, () -> fetch(true));
    }

    public void readSoon() {
        timer.execute(() -> {
            if (hasNewerFormat()) {
                checkFormat();
            } else if (redis.trusts(key)) {
                // A read that is under way may have been answered before the change that prompts this one.
                CompletableFuture<Void> earlier = Objects.requireNonNullElse(reading.get(), Futures.done());
                Futures.detach(earlier.thenCompose(done -> read()));
            }
        });
    }

    private CompletableFuture<Void> fetch(boolean mayRepair) {
        long read = readsBegun.incrementAndGet();
        boolean logWillDo = declarations.hasLog()
                && clock.now() - fullReadAt < declarations.fullReadPeriod().toNanos();
        return (logWillDo ? readLog(read) : readAll(read))
                .exceptionallyCompose(failure -> {
                    if (!Failures.isWrongType(failure)) {
                        return failedFuture(failure);
                    }
                    declarations.reset();
                    return completedFuture(Map.of());
                })
                .thenCompose(flawed -> flawed == null || !mayRepair
                        ? Futures.done()
                        : CompletableFuture.allOf(modes.restore(flawed), redis.ask(declare(flawed)))
                                .thenCompose(repaired -> fetch(false)));
    }

    /** Completes with the hash's fields if it needs repair. */
    private CompletableFuture<@Nullable Map<String, String>> readAll(long read) {
        return redis.ask(Command.getFields(key)).thenApply(reply -> {
            Map<String, String> fields = reply.fields();
            declarations.reset();
            if (isNewer(fields)) {
                noteFormat(fields);
                throw new RedisUnavailableException(key + " has a newer format");
            }
            if (snapshot != null && !fields.containsKey(EPOCH)) {
                log.warn("Every cache is cleared. Evidence: Redis has lost {}, as by a flush or an eviction.", key);
                snapshot = null;
            }
            // A hash that has lost a change of mode has lost its clear too, so its generations must not be used.
            if (Stamp.parse(fields.get(EPOCH)).equals(Stamp.NONE)
                    || !"1".equals(fields.get("format"))
                    || !modes.learn(fields)) {
                return fields;
            }
            declarations.readAll(fields, reply.link());
            fullReadAt = reply.sentAt();
            snapshot = new HashSnapshot(fields, reply.link());
            return learn(read, reply, snapshot) ? null : fields;
        });
    }

    /** Like {@link #readAll}, at a cost that does not grow with the hash if only declarations have changed it. */
    private CompletableFuture<@Nullable Map<String, String>> readLog(long read) {
        return redis.ask(Command.getField(key, Declarations.LOG_FIELD)).thenCompose(reply -> {
            int lines = reply.isEmpty() ? -1 : declarations.readLog(reply.text(0), reply.link());
            // A new watch with no new line means that something other than a script has changed the hash.
            if (lines < 0
                    || (lines == 0
                            && !Objects.equals(
                                    reply.watch(), requireNonNull(lastRead).watch()))) {
                return readAll(read);
            }
            HashSnapshot unchanged = requireNonNull(snapshot);
            return completedFuture(learn(read, reply, unchanged) ? null : unchanged.fields());
        });
    }

    /**
     * Returns whether every window of this node is declared for long enough, and no clear is overdue. A cache learns nothing
     * until its own windows are declared.
     */
    private boolean learn(long read, Reply reply, HashSnapshot source) {
        Map<String, String> fields = source.fields();
        long knownSince = Stamp.parse(fields.get(EPOCH)).time();
        lastRead = reply;
        lacking.clear();
        for (CacheGeneration cache : caches) {
            cache.keyShapes().check();
            if (cache.confirm(read, reply, source)) {
                continue;
            }
            List<Window> windows = cache.windows();
            windows.stream()
                    .filter(window -> !declarations.isStored(window) || declarations.needsRenewal(window))
                    .forEach(lacking::add);
            if (windows.stream().allMatch(declarations::isStored)) {
                long clearedAt = Stamp.parse(fields.get(cache.field())).time();
                int id = idOf(fields, cache.name());
                cache.learn(read, new Generation(id, clearedAt, knownSince, reply.sentAt(), reply.watch()), source);
            }
        }
        modes.enforce();
        if (reply.watch() != null) {
            reply.watch().onChange(this::readSoon);
        }
        return lacking.isEmpty() && !declarations.hasLapsedClearMark();
    }

    /** Looks at the format alone, for which no link need be trusted. */
    public void checkFormat() {
        Futures.detach(redis.tell(Command.getFields(key)).thenAccept(reply -> noteFormat(reply.fields())));
    }

    private void noteFormat(Map<String, String> fields) {
        if (!isNewer(fields)) {
            newerFormat.set(false);
        } else if (!newerFormat.getAndSet(true)) {
            log.error(NEWER_FORMAT, key);
            doubtAll();
        }
    }

    private static boolean isNewer(Map<String, String> fields) {
        return LATER_FORMATS.matcher(fields.getOrDefault("format", "")).matches();
    }

    private Notice renewal(String field, @Nullable CacheGeneration cache, Runnable doubt) {
        return renewal(field, field, cache, doubt);
    }

    private Notice renewal(String field, String changed, @Nullable CacheGeneration cache, Runnable doubt) {
        Supplier<Command> command = () -> SCRIPT.on(key, tokens.nextText(), changed, 0, false, declarations.hasLog());
        return new Notice(Notice.Kind.CLEAR, key, Notice.targetOf(field), cache, command, doubt);
    }

    /** Declares the windows that are missing. If one is due, it renews them all, and removes those that have run out. */
    private Command declare(Map<String, String> fields) {
        boolean renews = !declarations.hasLog()
                || declarations.hasLapsedClearMark()
                || lacking.stream().anyMatch(declarations::isStored);
        Stream<String> due = (renews ? caches.stream().flatMap(cache -> cache.windows().stream()) : lacking.stream())
                .map(Window::field)
                .distinct();
        Stream<Object> head = Stream.of(
                tokens.nextText(),
                "",
                Declarations.TERM.toMillis(),
                renews,
                declarations.hasLog() || fields.size() > FIELDS_WORTH_A_LOG);
        return SCRIPT.on(key, Stream.concat(head, due).toArray());
    }
}
