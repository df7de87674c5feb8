package dev.seawall.spring.internal.config;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.spring.SeawallProperties.Adopt;
import dev.seawall.spring.internal.cache.FleetCaches;
import dev.seawall.spring.internal.cache.NamedCache;
import dev.seawall.spring.internal.cache.NamedCaches;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.transaction.TransactionAwareCacheDecorator;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheConfiguration;

/**
 * Swaps each {@link RedisCache} that the application's manager returns for one of Seawall's, with the same name, prefix,
 * TTL and null handling. The manager is asked on every call, so whatever it adds to a name, such as a tenant, holds.
 */
final class Adoption {
    private static final Logger log = LoggerFactory.getLogger(Adoption.class);

    private final NamedCaches caches;
    private final FleetCaches fleet;
    private final CacheSetup setup;
    private final AdoptionObstacles obstacles;
    private final SpringsClears springs;

    /** Empty for a cache that is left to Spring. The keys are weak, since a manager may make a new cache for each call. */
    private final Map<Cache, Optional<AdoptedCache>> decided = Caffeine.newBuilder()
            .weakKeys()
            .<Cache, Optional<AdoptedCache>>build()
            .asMap();

    /** For each name that the manager has given, the name in the annotation. All its caches must have the same options. */
    private final Map<String, String> origins = new ConcurrentHashMap<>();

    private final Set<String> loggedReasons = ConcurrentHashMap.newKeySet();

    Adoption(
            NamedCaches caches,
            FleetCaches fleet,
            CacheSetup setup,
            AdoptionObstacles obstacles,
            SpringsClears springs) {
        this.caches = caches;
        this.fleet = fleet;
        this.setup = setup;
        this.obstacles = obstacles;
        this.springs = springs;
    }

    /** Returns what stands for the cache that the manager has answered a name with. */
    Cache adopt(String asked, Cache answer) {
        Cache cache = answer.getClass() == TransactionAwareCacheDecorator.class
                ? ((TransactionAwareCacheDecorator) answer).getTargetCache()
                : answer;
        if (cache instanceof AdoptedCache || !(cache instanceof RedisCache original)) {
            return answer;
        }
        Optional<AdoptedCache> adopted = decided.get(original);
        if (adopted == null) {
            // Not under the map's lock, since this may create beans.
            Optional<AdoptedCache> fresh = decide(asked, original);
            adopted = decided.computeIfAbsent(original, first -> fresh);
        }
        return adopted.isPresent() ? adopted.get() : answer;
    }

    /** Lets a delete reach the caches that other nodes have built with a configuration. */
    static void addLayout(FleetCaches fleet, RedisCacheConfiguration configuration) {
        fleet.addLayout(
                List.of(configuration.getKeyPrefix(), configuration.getKeySerializationPair()),
                RedisCacheBeans.layoutOf(configuration));
    }

    private Optional<AdoptedCache> decide(String asked, RedisCache original) {
        String name = original.getName();
        String origin = origins.computeIfAbsent(name, first -> CacheSetup.withoutTtl(asked));
        Adopt wanted = setup.adopts(name, origin);
        if (wanted == Adopt.OFF) {
            return Optional.empty();
        }
        String obstacle = obstacles.to(original, wanted == Adopt.FORCE);
        if (obstacle != null) {
            if (loggedReasons.add(obstacle)) {
                log.warn("Seawall leaves the cache '{}', and others like it, to Spring: {}", origin, obstacle);
            }
            return Optional.empty();
        }
        addLayout(fleet, original.getCacheConfiguration());
        RedisCacheSettings settings = RedisCacheBeans.adopted(name, original.getCacheConfiguration());
        NamedCache cache = caches.adopt(name, asked, seawall -> setup.definitionOf(seawall, name, origin, settings));
        return Optional.of(new AdoptedCache(original, cache, fleet, springs));
    }
}
