package dev.seawall.bench.contender;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Who is measured. Each peer is there twice: as its documentation sets it up, and tuned for speed. */
public enum Contender {
    SEAWALL("Seawall"),
    CAFFEINE("Caffeine"),
    RAW("Raw Lettuce"),
    SPRING("Spring Data Redis 3.5"),
    SPRING_TUNED("Spring Data Redis 3.5, tuned"),
    SPRING4("Spring Data Redis 4"),
    SPRING4_TUNED("Spring Data Redis 4, tuned"),
    JETCACHE("JetCache"),
    JETCACHE_TUNED("JetCache, tuned"),
    REDISSON("Redisson"),
    REDISSON_TUNED("Redisson, tuned"),
    REDISSON_LOCAL("Redisson local map"),
    REDISSON_LOCAL_TUNED("Redisson local map, tuned");

    private final String label;

    Contender(String label) {
        this.label = label;
    }

    public static Set<Contender> withRedis() {
        return EnumSet.complementOf(EnumSet.of(CAFFEINE));
    }

    public static Set<Contender> withLocalTier() {
        return EnumSet.of(SEAWALL, CAFFEINE, JETCACHE, JETCACHE_TUNED, REDISSON_LOCAL, REDISSON_LOCAL_TUNED);
    }

    public static Set<Contender> peers() {
        return EnumSet.complementOf(EnumSet.of(SEAWALL, CAFFEINE, RAW));
    }

    public <V> Node<V> open(Setup<V> setup) {
        return switch (this) {
            case SEAWALL -> new SeawallNode<>(setup);
            case CAFFEINE -> new CaffeineNode<>(setup.source());
            case RAW -> new LettuceNode<>(setup);
            case SPRING, SPRING_TUNED -> SpringRedis.node(setup, isTuned());
            case SPRING4, SPRING4_TUNED -> Spring4.node(setup, isTuned());
            case JETCACHE, JETCACHE_TUNED -> new JetCacheNode<>(setup, isTuned());
            case REDISSON, REDISSON_TUNED -> RedissonClients.springCache(setup, isTuned());
            case REDISSON_LOCAL, REDISSON_LOCAL_TUNED -> new LocalCachedMapNode<>(setup, isTuned());
        };
    }

    /** Starts a Spring application whose annotations run on this cache. Without a database it has no transactions. */
    public Shop openShop(Setup<Product> setup, @Nullable DataSource database) {
        return switch (this) {
            case SEAWALL -> SeawallApplication.shop(setup, database);
            case CAFFEINE -> CaffeineNode.shop(setup.source(), database);
            case SPRING, SPRING_TUNED -> SpringRedis.shop(setup, isTuned(), database);
            case SPRING4, SPRING4_TUNED -> Spring4.shop(setup, isTuned(), database);
            default -> throw new IllegalArgumentException(label + " is not measured through annotations");
        };
    }

    public String label() {
        return label;
    }

    boolean isTuned() {
        return name().endsWith("_TUNED");
    }

    /** Its name on the command line. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
