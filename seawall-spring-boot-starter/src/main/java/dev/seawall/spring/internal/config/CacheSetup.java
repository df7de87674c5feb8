package dev.seawall.spring.internal.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.seawall.Codec;
import dev.seawall.Consistency;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.TypeToken;
import dev.seawall.spring.SeawallProperties;
import dev.seawall.spring.internal.cache.CacheDefinition;
import dev.seawall.spring.internal.cache.CacheDefinition.Summary;
import dev.seawall.spring.internal.cache.ContextPropagator;
import dev.seawall.spring.internal.cache.KeyLayout;
import dev.seawall.spring.internal.cache.Keys;
import dev.seawall.spring.internal.transaction.SpringTransactions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** Turns properties and beans into the definition of a cache. */
public final class CacheSetup {
    /** Spring takes a TTL of zero for none, and every entry of Seawall's has one. */
    static final Duration FOR_EVER = Duration.ofDays(3650);

    private static final Logger log = LoggerFactory.getLogger(CacheSetup.class);
    private static final List<String> SPRING_DATA =
            List.of("org.springframework.data.domain", "org.springframework.data.jpa.domain");
    private static final String SPRING_TTL = "spring.cache.redis.time-to-live";
    private static final String SPRING_NULLS = "spring.cache.redis.cache-null-values";

    private final SeawallProperties properties;
    private final ConfigurableApplicationContext context;
    private final Binder binder;
    private final Set<String> listed;
    private final KeyLayout bootsLayout;
    private final @Nullable Duration springsTtl;
    private final SingletonSupplier<RedisCacheSettings.Manager> inherited;
    private final SingletonSupplier<Function<String, Extras>> extrasByName;
    private final SingletonSupplier<List<TaskDecorator>> taskDecorators;
    private final ContextPropagator propagator;
    private final Set<String> unfiltered = ConcurrentHashMap.newKeySet();

    /** What the application's {@link dev.seawall.spring.CacheOptions} say of one cache. */
    public record Extras(
            List<Consumer<SeawallCache.Builder<Object, Object>>> steps,
            @Nullable Function<TypeToken<Object>, Codec<Object>> codecs) {}

    /** The application's beans are looked up late, because they may depend on beans that ask for a cache. */
    public CacheSetup(
            SeawallProperties properties,
            ConfigurableApplicationContext context,
            Supplier<Function<String, Extras>> extras) {
        this.properties = properties;
        this.context = context;
        binder = Binder.get(context.getEnvironment());
        listed = new LinkedHashSet<>(binder.bind("spring.cache.cache-names", Bindable.listOf(String.class))
                .orElse(List.of()));
        bootsLayout =
                binder.bind("spring.cache.redis.use-key-prefix", Boolean.class).orElse(true)
                        ? KeyLayout.after(binder.bind("spring.cache.redis.key-prefix", String.class)
                                .orElse(""))
                        : new KeyLayout(name -> "", false);
        springsTtl = binder.bind(SPRING_TTL, Duration.class)
                .map(ttl -> ttl.isZero() || ttl.isNegative() ? FOR_EVER : ttl)
                .orElse(null);
        inherited = SingletonSupplier.of(() -> ClassUtils.isPresent(RedisCacheSettings.SOURCE, context.getClassLoader())
                ? RedisCacheBeans.read(context)
                : RedisCacheSettings.Manager.NONE);
        extrasByName = SingletonSupplier.of(extras);
        taskDecorators = SingletonSupplier.of(() ->
                context.getBeanProvider(TaskDecorator.class).orderedStream().toList());
        propagator = new ContextPropagator(context);
    }

    /** Looks the beans up while they can still be created, for a cache that is first used as the application closes. */
    void resolveBeans() {
        List.of(inherited, extrasByName, taskDecorators).forEach(SingletonSupplier::obtain);
    }

    /** Returns the names that Spring's Redis cache manager would have had from the start. */
    Set<String> initialNames() {
        Set<String> names = new LinkedHashSet<>(listed);
        names.addAll(inherited.obtain().names());
        return names;
    }

    /** Returns whether the name is that of a cache. Any is, unless the application has said otherwise. */
    public boolean exists(String name) {
        RedisCacheSettings.Manager manager = inherited.obtain();
        return manager.createsMissing() || manager.names().contains(name) || listed.contains(name);
    }

    /** Returns the part of a name before a TTL, as in {@code users#30m}. */
    static String withoutTtl(String name) {
        return name.indexOf('#') > 0 ? name.substring(0, name.indexOf('#')) : name;
    }

    SeawallProperties.Adopt adopts(String name, String origin) {
        return requireNonNullElse(
                new Options(name, origin)
                        .get("adopt", SeawallProperties.Cache::adopt)
                        .value(),
                SeawallProperties.Adopt.ON);
    }

    /** Returns where Spring would keep a cache of which this node knows only the name. */
    public KeyLayout layoutOf(String name) {
        KeyLayout layout = layoutOf(inherited.obtain().caches().apply(name));
        return properties.adoptCacheManager() ? layout.asComputed() : layout;
    }

    private KeyLayout layoutOf(RedisCacheSettings springSettings) {
        return requireNonNullElse(springSettings.layout(), bootsLayout);
    }

    public CacheDefinition definitionOf(Seawall seawall, String name) {
        RedisCacheSettings springSettings = inherited.obtain().caches().apply(name);
        Assert.state(
                springSettings.bypassed() == null || adopts(name, name) == SeawallProperties.Adopt.FORCE,
                () -> "Cache '" + name + "' has " + springSettings.bypassed()
                        + ". Seawall would bypass that code, which may encrypt or keep tenants apart."
                        + " If that does not matter, set seawall.defaults.adopt=force, or the cache's own property.");
        return definitionOf(seawall, name, name, springSettings);
    }

    /** @param origin the name from which the application's manager has derived this one, and whose options hold too */
    CacheDefinition definitionOf(Seawall seawall, String name, String origin, RedisCacheSettings springSettings) {
        Options options = new Options(name, origin);
        Extras own = extrasByName.obtain().apply(name);
        Extras extras = own.steps().isEmpty() && own.codecs() == null
                ? extrasByName.obtain().apply(origin)
                : own;
        CacheTtls ttls = options.ttls(springSettings);
        KeyLayout layout = layoutOf(springSettings);
        Boolean nulls = options.get("cache-null-values", SeawallProperties.Cache::cacheNullValues)
                .or(new Property<>(RedisCacheSettings.SOURCE, springSettings.cachesNulls()))
                .or(new Property<>(
                        SPRING_NULLS, binder.bind(SPRING_NULLS, Boolean.class).orElse(null)))
                .value();
        boolean usesSerializer = springSettings.codecs() != null
                && extras.codecs() == null
                && options.get("codec", SeawallProperties.Cache::codec).value() == null;
        List<TaskDecorator> decorators = taskDecorators.obtain();
        boolean mayHaveTenants = springSettings.hasPrefix() || !name.equals(origin);
        // A tenant's cache is built in the application's call, which must not fail for want of a filter.
        boolean dropsFilter = springSettings.isAdopted() && mayHaveTenants;
        return new CacheDefinition(
                (type, uncacheable) -> {
                    @SuppressWarnings("unchecked")
                    TypeToken<Object> token = (TypeToken<Object>) TypeToken.of(type.type());
                    SeawallCache.Builder<Object, Object> builder = seawall.cache(name, Object.class, token);
                    builder.onUncacheableValue(uncacheable);
                    if (type.isTagged()) {
                        builder.requireValueTags();
                    }
                    builder.unwrapKeys(Keys::withoutPrefix);
                    builder.refreshContext(new CompositeTaskDecorator(decorators)::decorate);
                    ttls.applyTo(builder);
                    if (!usesSerializer) {
                        options.applyAllowList(builder);
                    }
                    options.applyFormat(builder, token, usesSerializer ? springSettings.codecs() : extras.codecs());
                    options.applyOthers(builder);
                    extras.steps().forEach(step -> step.accept(builder));
                    if (dropsFilter) {
                        dropFilter(origin, builder);
                    }
                    return checked(build(builder), mayHaveTenants);
                },
                !Boolean.FALSE.equals(nulls),
                propagator,
                () -> layout.keyPrefixOf(name),
                layout,
                springSettings.keyText(),
                ttls::ofCall,
                () -> options.summary(
                        name,
                        springSettings,
                        !Boolean.FALSE.equals(nulls),
                        usesSerializer,
                        !extras.steps().isEmpty()));
    }

    private void dropFilter(String origin, SeawallCache.Builder<Object, Object> builder) {
        if (builder.removeKeyFilter() && unfiltered.add(origin)) {
            log.warn(
                    "The cache '{}' is served without its key filter, which knows no tenants. The application's manager"
                            + " computes its name or its key prefix, and may add one.",
                    origin);
        }
    }

    /** Asks the built cache, since any step of the application's may have set a filter. */
    private static SeawallCache<Object, Object> checked(SeawallCache<Object, Object> cache, boolean mayHaveTenants) {
        Assert.state(
                !(mayHaveTenants && cache.stats().hasKeyFilter()),
                () -> "Cache '" + cache.name()
                        + "' has a key filter and a key prefix from a RedisCacheConfiguration, or a name from the"
                        + " application's manager. The filter's"
                        + " keys have no prefix, so it would hide every row. Drop one, or use seawall.namespace as the prefix.");
        return cache;
    }

    /** A cache finds allowed classes through the loader that is current when it is built, which devtools replaces. */
    private SeawallCache<Object, Object> build(SeawallCache.Builder<Object, Object> builder) {
        ClassLoader before = ClassUtils.overrideThreadContextClassLoader(context.getClassLoader());
        try {
            return builder.build();
        } finally {
            if (before != null) {
                Thread.currentThread().setContextClassLoader(before);
            }
        }
    }

    /** An environment variable can spell a name only in capitals, with no punctuation. */
    static boolean isSameName(String key, String cacheName) {
        return key.equals(cacheName)
                || key.equals(cacheName.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}]", ""));
    }

    /** The properties of one cache, over the defaults. */
    private final class Options {
        private final List<String> keys;

        /** The first name's properties come first. */
        Options(String... names) {
            keys = Stream.of(names)
                    .flatMap(name -> properties.caches().keySet().stream().filter(key -> isSameName(key, name)))
                    .toList();
        }

        <T> Property<T> own(String option, Function<SeawallProperties.Cache, @Nullable T> getter) {
            return keys.stream()
                    .map(key -> new Property<T>(
                            "seawall.caches." + key + "." + option,
                            getter.apply(requireNonNull(properties.caches().get(key)))))
                    .reduce(new Property<>(option, null), Property::or);
        }

        <T> Property<T> get(String option, Function<SeawallProperties.Cache, @Nullable T> getter) {
            return own(option, getter)
                    .or(new Property<>("seawall.defaults." + option, getter.apply(properties.defaults())));
        }

        CacheTtls ttls(RedisCacheSettings springSettings) {
            return new CacheTtls(
                    own("ttl", SeawallProperties.Cache::ttl),
                    springSettings,
                    get("ttl", SeawallProperties.Cache::ttl),
                    new Property<>(SPRING_TTL, springsTtl),
                    get("absent-ttl", SeawallProperties.Cache::absentTtl),
                    get("ttl-jitter", SeawallProperties.Cache::ttlJitter));
        }

        Summary summary(
                String name,
                RedisCacheSettings springSettings,
                boolean cachesNulls,
                boolean usesSerializer,
                boolean hasSteps) {
            CacheTtls ttls = ttls(springSettings);
            List<String> differences = new ArrayList<>(ttls.differences(cachesNulls));
            if (get("consistency", SeawallProperties.Cache::consistency).value() != Consistency.STRONG) {
                Duration staleness = get("max-staleness", SeawallProperties.Cache::maxStaleness)
                        .value();
                differences.add("other nodes may see a change up to "
                        + StartReport.text(requireNonNullElse(staleness, Duration.ofSeconds(1))) + " late");
            }
            if (springSettings.codecs() != null && !usesSerializer) {
                differences.add("a codec replaces the configured serializer of values");
            }
            String prefix = layoutOf(springSettings).prefixIfKnown(name);
            if (!properties.observeRedisDeletes() || (prefix != null && !prefix.contains(name))) {
                differences.add("a delete through RedisTemplate does not evict");
            }
            return new Summary(
                    ttls + (hasSteps && !springSettings.isAdopted() ? ", unless its CacheOptions set another" : ""),
                    differences);
        }

        void applyAllowList(SeawallCache.Builder<Object, Object> builder) {
            get("allow-types", SeawallProperties.Cache::allowTypes)
                    .applyTo(types -> types.forEach(builder::allowTypes));
            get("allow-packages", SeawallProperties.Cache::allowPackages)
                    .applyTo(names -> names.forEach(builder::allowPackages));
        }

        void applyFormat(
                SeawallCache.Builder<Object, Object> builder,
                TypeToken<Object> type,
                @Nullable Function<TypeToken<Object>, Codec<Object>> codecs) {
            if (codecs != null) {
                Codec<Object> codec = codecs.apply(type);
                builder.codec(
                        Boolean.TRUE.equals(tracksSql().value())
                                ? new QueryFreeCodec(codec, context.getBean(SpringTransactions.class)::statements)
                                : codec);
            } else if (get("codec", SeawallProperties.Cache::codec).value() == SeawallProperties.Format.JSON) {
                builder.codec(Codec.json(type));
            } else {
                SPRING_DATA.forEach(builder::allowPackages);
                if (AutoConfigurationPackages.has(context.getBeanFactory())) {
                    AutoConfigurationPackages.get(context.getBeanFactory()).forEach(builder::allowPackages);
                }
            }
        }

        void applyOthers(SeawallCache.Builder<Object, Object> builder) {
            get("consistency", SeawallProperties.Cache::consistency).applyTo(builder::consistency);
            get("max-staleness", SeawallProperties.Cache::maxStaleness).applyTo(builder::maxStaleness);
            get("replica-lag", SeawallProperties.Cache::replicaLag).applyTo(builder::replicaLag);
            get("max-load-time", SeawallProperties.Cache::maxLoadTime).applyTo(builder::maxLoadTime);
            get("max-local-bytes", SeawallProperties.Cache::maxLocalBytes)
                    .applyTo(size -> builder.maxLocalBytes(size.toBytes()));
            get("refresh-ahead", SeawallProperties.Cache::refreshAhead)
                    .applyTo(switchOrNumber(
                            builder::refreshAhead, builder::refreshAhead, "a share of the TTL such as 0.25"));
            get("audit", SeawallProperties.Cache::audit)
                    .applyTo(switchOrNumber(builder::audit, builder::audit, "samples a second such as 0.1"));
            get("start-in-shadow", SeawallProperties.Cache::startInShadow).ifTrue(builder::startInShadow);
            tracksSql().ifTrue(builder::trackSql);
            get("single-threaded-loads", SeawallProperties.Cache::singleThreadedLoads)
                    .ifTrue(builder::singleThreadedLoads);
            get("expiry-grace", SeawallProperties.Cache::expiryGrace).applyTo(unlessZero(builder::expiryGrace));
            get("max-value-bytes", SeawallProperties.Cache::maxValueBytes)
                    .applyTo(size -> builder.maxValueBytes(Math.toIntExact(size.toBytes())));
            get("compress-above", SeawallProperties.Cache::compressAbove)
                    .applyTo(size -> builder.compressAbove(Math.toIntExact(size.toBytes())));
            get("share-values", SeawallProperties.Cache::shareValues).ifTrue(builder::shareValues);
            get("serve-stale-for", SeawallProperties.Cache::serveStaleFor).applyTo(unlessZero(builder::serveStaleFor));
            get("fallback-after", SeawallProperties.Cache::fallbackAfter).applyTo(unlessZero(builder::fallbackAfter));
            get("waiters-take-fallback", SeawallProperties.Cache::waitersTakeFallback)
                    .ifTrue(builder::waitersTakeFallback);
            get("refuse-loads-in-outage", SeawallProperties.Cache::refuseLoadsInOutage)
                    .ifTrue(builder::refuseLoadsInOutage);
            applyGate(builder);
        }

        private Property<Boolean> tracksSql() {
            return get("track-sql", SeawallProperties.Cache::trackSql);
        }

        private void applyGate(SeawallCache.Builder<Object, Object> builder) {
            SeawallProperties.Gate gate =
                    get("gate", SeawallProperties.Cache::gate).value();
            if (gate == SeawallProperties.Gate.OWN) {
                builder.ownGate();
            }
            get("max-concurrent-loads", SeawallProperties.Cache::maxConcurrentLoads)
                    .applyTo(loads -> {
                        Assert.isTrue(
                                gate != null,
                                "It caps a cache's own gate, so set gate to own too. The node's gate has seawall.max-concurrent-loads.");
                        if (gate == SeawallProperties.Gate.OWN) {
                            builder.ownGate(loads);
                        }
                    });
            if (gate == SeawallProperties.Gate.NONE) {
                // It has no breaker, whatever the defaults say.
                builder.noGate();
                return;
            }
            get("break-on", SeawallProperties.Cache::breakOn)
                    .applyTo(types -> types.forEach(type -> {
                        Assert.isAssignable(Throwable.class, type);
                        builder.breakOn(type.asSubclass(Throwable.class));
                    }));
        }
    }

    /** Zero lets one cache opt out of a default. */
    private static Consumer<Duration> unlessZero(Consumer<Duration> option) {
        return time -> {
            if (!time.isZero()) {
                option.accept(time);
            }
        };
    }

    private static Consumer<String> switchOrNumber(Runnable on, DoubleConsumer number, String meaning) {
        return setting -> {
            if (setting.equalsIgnoreCase("true")) {
                on.run();
            } else if (!setting.equalsIgnoreCase("false")) {
                Assert.isTrue(setting.matches("\\d*\\.?\\d+"), "Set it to true, false, or " + meaning + ".");
                number.accept(Double.parseDouble(setting));
            }
        };
    }

    /** Refuses a bad default even if no cache is known yet. */
    void checkDefaults(Seawall seawall) {
        SeawallCache.Builder<Object, Object> neverBuilt = seawall.cache("defaults", Object.class, Object.class);
        Options options = new Options("");
        options.ttls(RedisCacheSettings.NOTHING).applyTo(neverBuilt);
        options.applyOthers(neverBuilt);
    }
}
