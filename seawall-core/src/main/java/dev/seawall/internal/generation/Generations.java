package dev.seawall.internal.generation;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.RedisUnavailableException;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Failures;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.Link;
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
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
    /** One read may be under way from before, and one may be spoilt by a doubt. */
    static final int MAX_READS = 4;

    static final String EPOCH = "epoch";
    public static final String NEWER_FORMAT =
            "A later version of Seawall has given {} a newer format. This node leaves it alone,"
                    + " and reads from the database. Upgrade the node, or delete that key once no later version is running.";

    private static final Logger log = LoggerFactory.getLogger(Generations.class);
    private static final Pattern LATER_FORMATS = Pattern.compile("0*([2-9]|[1-9]\\d+)");

    private static final Script SCRIPT = Script.onHash(Generations.class, "generations.lua");

    private static final Pattern STAMP = Pattern.compile("(\\p{XDigit}{16}):(\\d{1,15})");
    private static final Duration DECLARATION = Duration.ofMinutes(5);

    /** Also keeps the hash among the recently used keys, away from eviction. */
    private static final Duration REREAD = Duration.ofSeconds(1);

    private final Redis redis;
    private final Clock clock;
    private final Tokens tokens;
    private final Timer timer;
    private final String key;
    private final Modes modes;
    private final List<CacheGeneration> caches = new CopyOnWriteArrayList<>();
    private final Map<Window, Long> declaredUntil = new ConcurrentHashMap<>();
    private final AtomicLong readsBegun = new AtomicLong();
    private final AtomicReference<@Nullable CompletableFuture<Void>> reading = new AtomicReference<>();

    private final AtomicBoolean newerFormat = new AtomicBoolean();
    private volatile @Nullable Reply lastRead;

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
        modes = new Modes(this, redis, key, clock, tokens);
        timer.every(REREAD, this::readSoon);
    }

    /** Follows a cache that this node defines. A long tombstone is declared for the writers that do not. */
    public CacheGeneration register(
            Window window, boolean tagged, @Nullable Duration longTombstone, boolean startsInShadow) {
        List<Window> windows = new ArrayList<>(List.of(window));
        if (tagged) {
            windows.add(new Window(Window.TAGS, window.length(), window.strong()));
        }
        if (longTombstone != null) {
            windows.add(Window.ofTombstones(window.cache(), longTombstone));
        }
        if (startsInShadow) {
            windows.add(Window.ofShadowStart(window.cache()));
        }
        return add(new CacheGeneration(this, window.cache(), List.copyOf(windows)));
    }

    /** Follows a cache that this node writes to and never reads, so it declares nothing. */
    public CacheGeneration follow(String cache) {
        return add(new CacheGeneration(this, cache, List.of()));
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

    /** Returns the invalidation of every cache in the namespace, whichever nodes use it. */
    public Notice newEpoch() {
        return renewal(EPOCH, null, this::doubtAll);
    }

    public ReaderWindows readersOfTags() {
        List<Window> own =
                windows().filter(window -> window.cache().equals(Window.TAGS)).toList();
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

    Stream<Window> windowsOf(String cache) {
        return declaredUntil.keySet().stream().filter(window -> window.cache().equals(cache));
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
        return redis.ask(Command.getFields(key))
                .thenApply(reply -> learn(read, reply) ? null : reply.fields())
                .exceptionallyCompose(
                        failure -> Failures.isWrongType(failure) ? completedFuture(Map.of()) : failedFuture(failure))
                .thenCompose(flawed -> flawed == null || !mayRepair
                        ? Futures.done()
                        : CompletableFuture.allOf(modes.restore(flawed), redis.ask(declare()))
                                .thenCompose(repaired -> fetch(false)));
    }

    /** Returns whether the hash needs no repair. A cache learns nothing until its window is declared. */
    private boolean learn(long read, Reply reply) {
        Map<String, String> fields = reply.fields();
        if (isNewer(fields)) {
            noteFormat(fields);
            throw new RedisUnavailableException(key + " has a newer format");
        }
        Stamp epoch = Stamp.parse(fields.get(EPOCH));
        if (epoch.equals(Stamp.NONE) || !"1".equals(fields.get("format"))) {
            return false;
        }
        // A hash that has lost a change of mode has lost its clear too, so its generations must not be used.
        if (!modes.learn(fields)) {
            return false;
        }
        noteWindows(fields, reply.link());
        lastRead = reply;
        HashSnapshot snapshot = new HashSnapshot(fields, reply.link());
        boolean sound = true;
        for (CacheGeneration cache : caches) {
            cache.keyShapes().check();
            if (!cache.windows().stream().map(Window::field).allMatch(fields::containsKey)) {
                sound = false;
                continue;
            }
            long renewBefore = clock.now() + DECLARATION.toNanos() / 2;
            sound &= cache.windows().stream()
                    .allMatch(window -> declaredUntil.getOrDefault(window, Clock.NEVER) > renewBefore);
            Stamp clear = Stamp.parse(fields.get(cache.field()));
            int id = idOf(fields, cache.name());
            cache.learn(read, new Generation(id, clear.time(), epoch.time(), reply.sentAt(), reply.watch()), snapshot);
        }
        modes.enforce();
        if (reply.watch() != null) {
            reply.watch().onChange(this::readSoon);
        }
        return sound;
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

    /** A declaration is remembered for its whole term, even if Redis loses it, as its node may be cut off. */
    private void noteWindows(Map<String, String> fields, Link link) {
        fields.forEach((field, until) -> {
            Window window = Window.parse(field);
            if (window != null && until.matches("\\d{1,15}")) {
                declaredUntil.put(window, link.toLocal(Long.parseLong(until)));
            }
        });
        declaredUntil.values().removeIf(until -> until < clock.now());
    }

    private Notice renewal(String field, @Nullable CacheGeneration cache, Runnable doubt) {
        Supplier<Command> command = () -> SCRIPT.on(key, tokens.nextText(), field, 0);
        return new Notice(Notice.Kind.CLEAR, key, Notice.targetOf(field), cache, command, doubt);
    }

    private Stream<Window> windows() {
        return caches.stream().flatMap(cache -> cache.windows().stream());
    }

    private Command declare() {
        Stream<Object> head = Stream.of(tokens.nextText(), "", DECLARATION.toMillis());
        return SCRIPT.on(key, Stream.concat(head, windows().map(Window::field)).toArray());
    }
}
