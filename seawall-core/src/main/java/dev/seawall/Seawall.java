package dev.seawall;

import dev.seawall.internal.atomic.AtomicSettings;
import dev.seawall.internal.gate.GateSettings;
import dev.seawall.internal.generation.KeyShapes;
import dev.seawall.internal.generation.Modes;
import dev.seawall.internal.local.LocalBudget;
import dev.seawall.internal.lock.LockExceptions;
import dev.seawall.internal.node.HottestKeys;
import dev.seawall.internal.node.NamedCache;
import dev.seawall.internal.node.Node;
import dev.seawall.internal.node.NodeSettings;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.RedisAddress;
import dev.seawall.internal.redis.RedisSettings;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import io.lettuce.core.RedisCredentialsProvider;
import io.lettuce.core.SslOptions;
import io.lettuce.core.resource.ClientResources;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One node of a fleet that shares a Redis: its connections, its gate in front of the database, and its caches. Make one
 * per application, and close it on shutdown. It is thread-safe, and instances in one JVM are independent.
 *
 * <pre>{@code
 * Seawall seawall = Seawall.connect("redis://127.0.0.1:6379");
 * SeawallCache<Long, Product> products = seawall.cache("products", Long.class, Product.class).build(repository::find);
 * }</pre>
 */
public final class Seawall implements AutoCloseable {
    private final Node node;

    private Seawall(Node node) {
        this.node = node;
    }

    /** Starts a node with default settings. See {@link Builder#redis} and {@link Builder#build}. */
    public static Seawall connect(String uri) {
        return builder().redis(uri).build();
    }

    /** Starts a node that needs no Redis, for development and tests. See {@link Builder#local}. */
    public static Seawall local() {
        return builder().local().build();
    }

    /** Returns a builder, of which only {@link Builder#redis} is required. */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Begins to define a cache. Nodes that use the same namespace and name share its entries. One node can have
     * caches of several value types under a name: each has its own values, and a write to one is a write to all.
     *
     * @throws IllegalArgumentException if the name is blank, or the key type has no value identity
     */
    public <K, V> SeawallCache.Builder<K, V> cache(String name, Class<K> keyType, Class<V> valueType) {
        return new SeawallCache.Builder<>(node, name, keyType, valueType);
    }

    /** Begins to define a cache with a generic value type. */
    public <K, V> SeawallCache.Builder<K, V> cache(String name, Class<K> keyType, TypeToken<V> valueType) {
        return new SeawallCache.Builder<>(node, name, keyType, valueType.type());
    }

    /** Begins to define a cache with a generic key type. */
    public <K, V> SeawallCache.Builder<K, V> cache(String name, TypeToken<K> keyType, Class<V> valueType) {
        return new SeawallCache.Builder<>(node, name, keyType.type(), valueType);
    }

    /** Begins to define a cache with generic key and value types. */
    public <K, V> SeawallCache.Builder<K, V> cache(String name, TypeToken<K> keyType, TypeToken<V> valueType) {
        return new SeawallCache.Builder<>(node, name, keyType.type(), valueType.type());
    }

    /** Begins a write of several keys or caches, or of keys that become known on the way. */
    public WriteScope beginWrite() {
        return new WriteScope(node, node.beginWrite());
    }

    /**
     * Begins a write that belongs to no thread and joins no transaction. Adding to it does not block: wait for
     * {@link WriteScope#marked} before the commit, and end it with {@link WriteScope#closeAsync}.
     */
    public WriteScope beginAsyncWrite() {
        return new WriteScope(node, node.beginAsyncWrite());
    }

    /** Returns the lock of this name, which all nodes of the namespace share. */
    public SeawallLock lock(String name) {
        return locks(Collections.singletonList(name));
    }

    /** Returns locks that are acquired together, all or none. Callers cannot deadlock, whatever order they name them in. */
    public SeawallLock locks(Collection<String> names) {
        return SeawallLock.of(node, names);
    }

    /**
     * Returns the atomic value of this name, which all nodes of the namespace share.
     *
     * @throws IllegalArgumentException if the name is blank, or the type cannot be encoded
     * @throws UnsupportedOperationException on a {@linkplain Builder#local local} node, as for every atomic value and counter
     */
    public <V> AtomicValue<V> atomic(String name, Class<V> type) {
        return new AtomicValue<>(node.atomics().value(name, Checks.given("The type", type)), AtomicSettings.DEFAULT);
    }

    /** Returns an atomic value of a generic type. */
    public <V> AtomicValue<V> atomic(String name, TypeToken<V> type) {
        return new AtomicValue<>(
                node.atomics().value(name, Checks.given("The type", type).type()), AtomicSettings.DEFAULT);
    }

    /** Returns the counter of this name, which all nodes of the namespace share. */
    public AtomicValue.Counter counter(String name) {
        return new AtomicValue.Counter(node.atomics().counter(name), AtomicSettings.DEFAULT);
    }

    /**
     * Evicts every entry that has the tag, from {@linkplain SeawallCache.Builder#tags its key} or
     * {@linkplain LoadContext#addTags(Collection) its loader}, in all caches, in constant time. It is a write like
     * {@link SeawallCache#clear}, and is STRONG if this node has a STRONG cache and any STRONG cache has tags.
     */
    public void invalidateTag(String tag) {
        Futures.join(node.writes().invalidate(node.tag(tag)));
    }

    /** The asynchronous form of {@link #invalidateTag}. */
    public CompletableFuture<Void> invalidateTagAsync(String tag) {
        return Futures.forUser(node.writes().invalidate(node.tag(tag)), node.workers());
    }

    /**
     * Applies invalidations that come from a durable source, such as an outbox or the database's log, whose changes are
     * committed. This node need not define their caches. Keys are also added to the caches' key filters. It joins no
     * transaction, and does not wait as a STRONG write does.
     *
     * <p>The future completes when Redis has confirmed them all, and this node has dropped the copies that it had from there.
     * Every read that starts a cache's {@code maxStaleness} later sees the changes. If a failover then loses them, this node
     * sends them again. Otherwise the future fails with {@link RedisUnavailableException} and nothing is kept, so try again:
     * repeating an invalidation costs only a miss.
     */
    public CompletableFuture<Void> deliver(Collection<Invalidation> invalidations) {
        Checks.given("The invalidations", invalidations).forEach(each -> Checks.given("An invalidation", each));
        CompletableFuture<Void> delivery = node.deliveries().deliver(invalidations);
        // A relay takes any failure for an outage, and only tries again.
        Futures.detach(delivery);
        return Futures.forUser(delivery, node.workers());
    }

    /**
     * Returns the load that the calling thread is running.
     *
     * @throws IllegalStateException outside a loader
     */
    public LoadContext currentLoad() {
        return node.currentLoad();
    }

    /**
     * Declares that this node reports all its SQL to the result, which {@code seawall-sql} does for a wrapped data source. While
     * a live node has not done so, no {@linkplain SeawallCache.Builder#trackSql tracked} cache stores anything. Later calls
     * return the same object, and their scheme is ignored.
     */
    public SqlTracking trackSql(SqlTracking.TagScheme scheme) {
        return node.tracking().start(Checks.given("The scheme", scheme));
    }

    /** Returns the name that this node shares with the rest of its fleet. */
    public String namespace() {
        return node.keyspace().namespace();
    }

    /** Returns the state of this node. */
    public NodeStats stats() {
        return node.stats();
    }

    /** Returns the counts of each cache that this node has built, by name. */
    public SortedMap<String, CacheStats> cacheStats() {
        SortedMap<String, CacheStats> stats = new TreeMap<>();
        node.caches().byName().forEach((name, cache) -> stats.put(name, cache.stats()));
        return Collections.unmodifiableSortedMap(stats);
    }

    /**
     * Returns a cache's {@linkplain SeawallCache#hotKeys hot keys} as the text that they have in Redis.
     *
     * @throws IllegalArgumentException if this node has no cache of the name
     */
    public Map<String, Double> hotKeys(String cache, int limit) {
        Checks.that(limit >= 0, "The limit is " + limit + ". Set it to 0 or more.");
        return named(cache).hotKeys(limit);
    }

    /**
     * Returns the keys of these caches that this node has read most in the last half minute, in one list, the hottest first.
     * For all caches, pass the names of {@link #cacheStats}.
     *
     * @throws IllegalArgumentException if this node has no cache of one of the names
     */
    public List<HotKey> hottestKeys(Collection<String> caches, int limit) {
        Checks.that(limit >= 0, "The limit is " + limit + ". Set it to 0 or more.");
        return HottestKeys.of(
                Checks.given("The cache names", caches).stream()
                        .distinct()
                        .map(this::named)
                        .toList(),
                limit);
    }

    /**
     * Returns how many entries of a {@linkplain SeawallCache.Builder#trackSql tracked} cache this node has loaded again, by the
     * tag of the table whose write ended them. Other causes, and tables beyond 128, count as {@code (other)}.
     *
     * @throws IllegalArgumentException if this node has no cache of the name
     */
    public SortedMap<String, Long> invalidationsByTable(String cache) {
        return named(cache).endedEntriesByTable();
    }

    private NamedCache named(String cache) {
        NamedCache named = node.caches().find(Checks.given("The cache name", cache));
        if (named == null) {
            throw new IllegalArgumentException("This node has no cache named '" + cache + "'. It has "
                    + node.caches().byName().keySet() + ".");
        }
        return named;
    }

    /**
     * Asks Redis for the mode of the whole namespace.
     *
     * @throws RedisUnavailableException if Redis cannot be used
     */
    public Mode fleetMode() {
        return node.askModes(Modes::read).fleet();
    }

    /**
     * Sets the kill switch of every cache in the namespace. This node follows before the call returns, and every other
     * connected node within its {@code maxStaleness}. A step towards {@code NORMAL} also clears every cache.
     *
     * @throws RedisUnavailableException if Redis did not confirm the change, which may still have been made
     */
    public void setFleetMode(Mode mode) {
        node.askModes(modes -> modes.setFleet(Checks.given("The mode", mode)));
    }

    /**
     * Returns a live view of the names of the caches that some node of the namespace has had in the last seven days. It asks
     * Redis nothing: a node hears of another's new cache as it does of a clear.
     */
    public NavigableSet<String> cacheNames() {
        return node.cacheNames();
    }

    /**
     * Returns the classes whose fields some node has put into the text of a cache's keys, each by its name without the
     * package. Like {@link #cacheNames}, it asks Redis nothing.
     */
    public Set<String> keyClassesOf(String cache) {
        return KeyShapes.classesIn(node.keyClassesOf(Checks.given("The cache", cache)));
    }

    /** Returns the prefixes that nodes have {@linkplain SeawallCache#declareKeyPrefix declared}. It asks Redis nothing. */
    public Set<String> keyPrefixesOf(String cache) {
        return KeyShapes.prefixesIn(node.keyClassesOf(Checks.given("The cache", cache)));
    }

    /**
     * Brings {@link #cacheNames}, {@link #keyClassesOf} and {@link #keyPrefixesOf} up to date. When the future completes, they
     * cover every entry that was stored before this call. It fails with {@link RedisUnavailableException} if Redis cannot be used.
     */
    public CompletableFuture<Void> refreshCacheNames() {
        return Futures.forUser(node.refreshCacheNames(), node.workers());
    }

    /**
     * Asks Redis for every cache that some node of the namespace has had in the last seven days, each with its own mode.
     *
     * @throws RedisUnavailableException if Redis cannot be used
     */
    public SortedMap<String, Mode> cacheModes() {
        return node.askModesOfCaches(Modes::read).caches();
    }

    /**
     * Like {@link #setFleetMode}, for one cache, which this node need not have.
     *
     * @throws IllegalArgumentException if the name is not among the {@link #cacheModes}
     * @throws RedisUnavailableException if Redis did not confirm the change, which may still have been made
     */
    public void setCacheMode(String cache, Mode mode) {
        Keyspace.checkName("cache name", cache);
        node.askModesOfCaches(modes -> modes.setCache(cache, Checks.given("The mode", mode)));
    }

    /**
     * Leaves the fleet and closes every connection to Redis, as a CRaC checkpoint needs. It first waits two seconds for
     * open writes, and two more for queued invalidations. Until {@link #resume}, the node behaves as in an outage: reads
     * go to the database, invalidations are queued, and a held lock is lost when its lease ends.
     */
    public void suspend() {
        node.suspend();
    }

    /**
     * Ends a {@linkplain #suspend suspension}, if there is one, and waits briefly for Redis as {@link Builder#build} does.
     * The node drops its local copies and joins the fleet under a new name, so many can be restored from one checkpoint.
     *
     * @throws IllegalStateException if the node is closed
     */
    public void resume() {
        node.resume();
    }

    /** Returns whether this node is {@linkplain Builder#local local}, and so has no Redis. */
    public boolean isLocal() {
        return node.isLocal();
    }

    /** Returns false once {@link #close} has begun. */
    public boolean isOpen() {
        return node.writes().isOpen();
    }

    /**
     * Gives up this node's leases, waits two seconds for open writes and held locks to end and two more for queued
     * invalidations to arrive, and stops its threads. Later calls throw {@link IllegalStateException}. A lock that is
     * still held is lost, and left to expire.
     */
    @Override
    public void close() {
        node.close();
    }

    Node node() {
        return node;
    }

    /** The settings of a node. A bad one is refused at once with an {@link IllegalArgumentException}. */
    public static final class Builder {
        private @Nullable RedisAddress address;
        private boolean local;
        private String namespace = "seawall";
        private Duration redisTimeout = Duration.ofMillis(500);
        private Duration replayWait = Duration.ofSeconds(3);
        private Duration proxyTtl = RedisSettings.DEFAULT_PROXY_TTL;
        private @Nullable RedisCredentialsProvider credentials;
        private @Nullable String sentinelUser;
        private @Nullable String sentinelPassword;
        private @Nullable SslOptions sslOptions;
        private @Nullable ClientResources clientResources;
        private Transactions transactions = () -> null;
        private @Nullable Outbox outbox;
        private int maxConcurrentLoads;
        private double loadsPerSecond;
        private double fleetLoadsPerSecond;
        private long localBudget = LocalBudget.defaultBytes();

        // For tests.
        Supplier<Clock> clocks = Clock::new;
        Duration markTerm = Duration.ofSeconds(10);
        Journal.Limits journalLimits = Journal.Limits.DEFAULT;

        private Builder() {}

        /**
         * Says where Redis is: {@code redis://[user:password@]host[:port][/database]}, {@code rediss://} for TLS, or
         * {@code redis-sentinel://host:port,host:port#name}. A Cluster is recognized from any of its nodes; list several,
         * with commas, so that one may be down.
         */
        public Builder redis(String uri) {
            address = RedisAddress.parse(Checks.given("The Redis URI", uri));
            return this;
        }

        /**
         * Runs the node alone, with no Redis and no socket, for development and tests. Caches and locks work as they do in
         * a fleet, on a store in this process that nothing else sees and that ends with the node. Whatever else is set
         * about Redis is ignored. Atomic values, counters and an outbox are refused.
         */
        public Builder local() {
            local = true;
            return this;
        }

        /** Sets what all of this node's Redis keys start with. The default is {@code seawall}. */
        public Builder namespace(String namespace) {
            Keyspace.checkName("namespace", namespace);
            this.namespace = namespace;
            return this;
        }

        /**
         * Caps the loads that run at once on this node. The default is 2,048. Below the cap, the limit adapts to the
         * database's latency.
         */
        public Builder maxConcurrentLoads(int loads) {
            Checks.that(loads > 0, "maxConcurrentLoads is " + loads + ". Set it to 1 or more.");
            maxConcurrentLoads = loads;
            return this;
        }

        /** Limits the rate of loads on this node. By default there is no limit. */
        public Builder maxLoadsPerSecond(double rate) {
            loadsPerSecond = rate("maxLoadsPerSecond", rate);
            return this;
        }

        /** Limits the rate of loads of the whole namespace. Live nodes share it equally, as last known in an outage. */
        public Builder maxFleetLoadsPerSecond(double rate) {
            fleetLoadsPerSecond = rate("maxFleetLoadsPerSecond", rate);
            return this;
        }

        /**
         * Bounds the estimated heap of the local copies of all caches together. They share it by use. The default is a tenth
         * of the JVM's maximum heap, and 0 keeps no copies.
         */
        public Builder localBudget(long bytes) {
            Checks.that(bytes >= 0, "localBudget is " + bytes + ". Set it to 0 or more.");
            localBudget = bytes;
            return this;
        }

        /** Sets how long Redis may owe an answer before it is taken to be down. The default is 500 ms. */
        public Builder redisTimeout(Duration timeout) {
            redisTimeout = Checks.between("redisTimeout", timeout, Duration.ofMillis(50), Duration.ofMinutes(1));
            return this;
        }

        /**
         * Sets how long to wait, after an outage or a failover, for the other nodes to replay their writes. If one has
         * not by then, the caches that were written in the past day are cleared. The default is 3 seconds.
         */
        public Builder replayWait(Duration wait) {
            replayWait = Checks.between("replayWait", wait, Duration.ofMillis(100), Duration.ofMinutes(1));
            return this;
        }

        /**
         * Sets the longest TTL of any entry behind a proxy, where a shard can fail over unseen. An invalidation that is lost
         * that way leaves its entry stale for at most this long. The default is 30 seconds. It has no effect elsewhere.
         */
        public Builder proxyTtl(Duration ttl) {
            proxyTtl = Checks.between("proxyTtl", ttl, Duration.ofMillis(100), Duration.ofDays(3650));
            return this;
        }

        /**
         * Takes the user name and password from a provider, in place of the URI's. It is asked for each new connection,
         * every 30 seconds, and whenever it streams new credentials. When its answer has changed, open connections log in
         * again. It is called on a thread of Seawall's, and may block for up to 10 seconds.
         */
        public Builder credentials(RedisCredentialsProvider provider) {
            credentials = Checks.given("credentials", provider);
            return this;
        }

        /** Sets the password of the Sentinels. The one in the URI is for the data servers. */
        public Builder sentinelPassword(String password) {
            sentinelPassword = Checks.given("sentinelPassword", password);
            return this;
        }

        /** Sets the ACL user that the {@link #sentinelPassword} belongs to. */
        public Builder sentinelUser(String user) {
            sentinelUser = Checks.given("sentinelUser", user);
            return this;
        }

        /** Sets the trusted certificates and the client certificate for a TLS URI. By default they are the JVM's. */
        public Builder sslOptions(SslOptions options) {
            sslOptions = Checks.given("sslOptions", options);
            return this;
        }

        /** Runs on the application's own Lettuce threads and resolvers, which {@code close} leaves running. */
        public Builder clientResources(ClientResources resources) {
            clientResources = Checks.given("clientResources", resources);
            return this;
        }

        /** Makes writes and loads follow the application's transactions. */
        public Builder transactions(Transactions transactions) {
            this.transactions = Checks.given("transactions", transactions);
            return this;
        }

        /** Records every write in the database until Redis has confirmed it. The node starts the outbox, and closes it. */
        public Builder outbox(Outbox outbox) {
            this.outbox = Checks.given("outbox", outbox);
            return this;
        }

        /**
         * Starts the node, and waits briefly for its first connection. If Redis is down, the node serves from the
         * database until it is up.
         *
         * @throws SeawallException if Redis answers and refuses the credentials, the ACL user or the database index, if
         *     its certificate is not trusted, or if its scripts are not known to be atomic
         */
        public Seawall build() {
            RedisAddress address = local ? RedisAddress.IN_PROCESS : checkedAddress();
            Checks.that(
                    loadsPerSecond == 0 || fleetLoadsPerSecond == 0,
                    "Both maxLoadsPerSecond and maxFleetLoadsPerSecond are set. Keep one.");
            Checks.that(
                    !local || outbox == null,
                    "Both local and outbox are set. A local node would take rows from the outbox that other nodes need,"
                            + " and never send them to Redis. Keep one.");
            Seawall seawall = new Seawall(Node.start(new NodeSettings(
                    new RedisSettings(
                            address,
                            redisTimeout,
                            proxyTtl,
                            credentials,
                            sentinelUser,
                            sentinelPassword,
                            sslOptions,
                            clientResources),
                    new Keyspace(namespace),
                    new GateSettings(maxConcurrentLoads, loadsPerSecond + fleetLoadsPerSecond, fleetLoadsPerSecond > 0),
                    localBudget,
                    replayWait,
                    new LockExceptions(SeawallLock.NotAcquiredException::new, HeldLock.LostException::new),
                    AtomicValue.OutcomeUnknownException::new,
                    transactions,
                    outbox,
                    clocks.get(),
                    markTerm,
                    journalLimits)));
            if (outbox != null) {
                try {
                    outbox.start(seawall, namespace);
                } catch (RuntimeException refused) {
                    seawall.close();
                    throw refused;
                }
            }
            return seawall;
        }

        private RedisAddress checkedAddress() {
            if (address == null) {
                throw new IllegalArgumentException(
                        "No Redis is set. Call redis(\"redis://host:6379\") before build(), or local() for development.");
            }
            Checks.that(
                    sentinelPassword == null || address.usesSentinel(),
                    "sentinelPassword is set, and the URI names no Sentinel. Use redis-sentinel://, or drop it.");
            Checks.that(
                    sentinelUser == null || sentinelPassword != null,
                    "sentinelUser has no password. Set sentinelPassword too.");
            Checks.that(
                    sslOptions == null || address.usesTls(),
                    "sslOptions is set, and the URI is not for TLS. Use rediss://, or drop it.");
            return address;
        }

        private static double rate(String option, double rate) {
            Checks.that(rate > 0 && Double.isFinite(rate), option + " is " + rate + ". Set it above 0.");
            return rate;
        }
    }
}
