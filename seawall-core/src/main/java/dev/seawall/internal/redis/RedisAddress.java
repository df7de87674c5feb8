package dev.seawall.internal.redis;

import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.RedisClusterURIUtil;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A parsed Redis URI: where to start looking, and how to log in. */
public final class RedisAddress {
    private static final Set<String> SCHEMES =
            Set.of("redis", "rediss", "redis-sentinel", "rediss-sentinel", "redis-socket");

    private final RedisURI uri;
    private final List<Endpoint> seeds;

    private RedisAddress(RedisURI uri, List<Endpoint> seeds) {
        this.uri = uri;
        this.seeds = seeds;
    }

    public static RedisAddress parse(String text) {
        String trimmed = text.strip();
        int schemeEnd = trimmed.indexOf("://");
        String scheme = trimmed.substring(0, Math.max(0, schemeEnd)).toLowerCase(Locale.ROOT);
        if (!SCHEMES.contains(scheme)) {
            throw refused("it must start with redis://, rediss://, redis-sentinel://, rediss-sentinel:// or"
                    + " redis-socket://");
        }
        RedisAddress address = tryParse(scheme + trimmed.substring(schemeEnd));
        if (address == null) {
            throw refused("it needs a host, a port from 1 to 65535, a numeric database if any, #primary-name for"
                    + " Sentinel, and percent-encoding for special characters in the password");
        }
        return address;
    }

    /** The parsers' own exceptions quote the URI, password included, so they are dropped. */
    private static @Nullable RedisAddress tryParse(String text) {
        try {
            URI parsed = URI.create(text);
            RedisURI uri = RedisURI.create(parsed);
            if (uri.getSocket() != null) {
                return new RedisAddress(uri, List.of(new Endpoint(uri.getSocket(), 0)));
            }
            if (uri.getSentinels().isEmpty() && parsed.getRawFragment() != null) {
                return null;
            }
            List<RedisURI> servers =
                    uri.getSentinels().isEmpty() ? RedisClusterURIUtil.toRedisURIs(parsed) : uri.getSentinels();
            List<Endpoint> seeds = servers.stream()
                    .map(server -> new Endpoint(server.getHost(), server.getPort()))
                    .toList();
            boolean sound = seeds.stream()
                    .allMatch(seed -> seed.port() > 0
                            && seed.host().matches("[\\w.\\-]+|\\[?[0-9a-fA-F:.]*:[0-9a-fA-F:.]*:[0-9a-fA-F.]*]?"));
            return sound ? new RedisAddress(uri, seeds) : null;
        } catch (RuntimeException malformed) {
            return null;
        }
    }

    private static IllegalArgumentException refused(String reason) {
        return new IllegalArgumentException(
                "Bad Redis URI: " + reason + ". An example is redis://user:password@127.0.0.1:6379/0");
    }

    List<Endpoint> seeds() {
        return seeds;
    }

    public boolean usesTls() {
        return uri.isSsl();
    }

    public boolean usesSentinel() {
        return !uri.getSentinels().isEmpty();
    }

    String primaryName() {
        return Objects.requireNonNull(uri.getSentinelMasterId());
    }

    RedisURI ofServer(Endpoint server, Duration timeout) {
        return at(server, timeout)
                .withAuthentication(uri)
                .withDatabase(uri.getDatabase())
                .build();
    }

    /** Sentinels are tried without a password first: most have none, and would refuse one. */
    RedisURI ofSentinel(Endpoint sentinel, Duration timeout, boolean logIn, @Nullable String password) {
        RedisURI.Builder builder = at(sentinel, timeout);
        if (password != null) {
            builder.withPassword(password.toCharArray());
        } else if (logIn) {
            builder.withAuthentication(uri);
        }
        return builder.build();
    }

    private RedisURI.Builder at(Endpoint endpoint, Duration timeout) {
        RedisURI.Builder builder = endpoint.port() == 0
                ? RedisURI.Builder.socket(endpoint.host())
                : RedisURI.Builder.redis(endpoint.host(), endpoint.port()).withSsl(uri);
        if (uri.getClientName() != null) {
            builder.withClientName(uri.getClientName());
        }
        return builder.withTimeout(timeout);
    }

    /** Holds no credentials. */
    @Override
    public String toString() {
        return seeds.size() == 1 ? seeds.get(0).toString() : seeds.toString();
    }
}
