package dev.seawall.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisCredentialsProvider;
import io.lettuce.core.RedisURI;
import io.lettuce.core.StaticCredentialsProvider;
import io.lettuce.core.cluster.RedisClusterURIUtil;
import java.net.URI;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A parsed Redis URI: where to start looking, and how to log in. */
public final class RedisAddress {
    private static final Pattern PARTS =
            Pattern.compile("(?i)(?<scheme>rediss?(-sentinel)?)://((?<login>[^/?#]*)@)?(?<rest>.*)", Pattern.DOTALL);
    private static final String SERVER = "([\\w.\\-]+|\\[[0-9a-fA-F:.]+])(:[1-9]\\d{0,4})?";
    private static final Pattern REST =
            Pattern.compile(SERVER + "(," + SERVER + ")*(/\\d{0,9})?(\\?(?<query>[^#@]*))?(#(?<primary>[^@]+))?");
    private static final Pattern PARAMETER = Pattern.compile("(?i)clientName=[^&]+|verifyPeer=(FULL|CA|NONE)");

    private final RedisURI uri;
    private final List<Endpoint> seeds;

    private RedisAddress(RedisURI uri, List<Endpoint> seeds) {
        this.uri = uri;
        this.seeds = seeds;
    }

    /** Checks the form first: Lettuce takes a bad port for part of the host, and passes over what it does not know. */
    public static RedisAddress parse(String text) {
        Matcher parts = PARTS.matcher(text.strip());
        if (!parts.matches()) {
            throw refused("it must start with redis://, rediss://, redis-sentinel:// or rediss-sentinel://");
        }
        String scheme = parts.group("scheme").toLowerCase(Locale.ROOT);
        Matcher rest = REST.matcher(parts.group("rest"));
        if (!rest.matches()) {
            throw malformed();
        }
        if (scheme.endsWith("-sentinel") == (rest.group("primary") == null)) {
            throw refused("#primary-name is needed with redis-sentinel://, and has no place elsewhere");
        }
        String query = rest.group("query");
        if (query != null && !Stream.of(query.split("&", -1)).allMatch(PARAMETER.asMatchPredicate())) {
            throw refused("its only parameters are clientName and verifyPeer (FULL, CA or NONE). Time-outs are set on"
                    + " the builder");
        }
        try {
            return of(URI.create(scheme + "://" + rest.group()), Objects.requireNonNullElse(parts.group("login"), ""));
        } catch (RuntimeException mayQuoteThePassword) {
            throw malformed();
        }
    }

    private static RedisAddress of(URI servers, String login) {
        RedisURI uri = RedisURI.create(servers);
        // Split before it is decoded, so that either half may hold a colon. With none, it is all password.
        int colon = login.indexOf(':');
        String user = colon > 0 ? decode(login.substring(0, colon)) : null;
        String password = decode(login.substring(colon + 1));
        if (!password.isEmpty()) {
            uri.setCredentialsProvider(credentials(user, password));
        } else if (user != null) {
            throw malformed();
        }
        List<RedisURI> seeds =
                uri.getSentinels().isEmpty() ? RedisClusterURIUtil.toRedisURIs(servers) : uri.getSentinels();
        return new RedisAddress(
                uri,
                seeds.stream()
                        .map(seed -> new Endpoint(seed.getHost().replaceAll("[\\[\\]]", ""), seed.getPort()))
                        .distinct()
                        .toList());
    }

    /**
     * Unless the provider answers at once, Lettuce logs in from the common pool. The application may keep that busy,
     * and from there a refusal can be reported as a closed connection.
     */
    private static RedisCredentialsProvider credentials(@Nullable String user, String password) {
        return new StaticCredentialsProvider(user, password.toCharArray());
    }

    private static String decode(String text) {
        return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    }

    private static IllegalArgumentException malformed() {
        return refused(
                "it needs a host, a port from 1 to 65535, a numeric database if any, a password if it has a user,"
                        + " and percent-encoding for special characters in those two");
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
    RedisURI ofSentinel(
            Endpoint sentinel, Duration timeout, boolean logIn, @Nullable String user, @Nullable String password) {
        RedisURI.Builder builder = at(sentinel, timeout);
        if (password != null) {
            builder.withAuthentication(credentials(user, password));
        } else if (logIn) {
            builder.withAuthentication(uri);
        }
        return builder.build();
    }

    private RedisURI.Builder at(Endpoint endpoint, Duration timeout) {
        RedisURI.Builder builder =
                RedisURI.Builder.redis(endpoint.host(), endpoint.port()).withSsl(uri);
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
