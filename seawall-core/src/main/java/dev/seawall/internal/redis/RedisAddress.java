package dev.seawall.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisURI;
import io.lettuce.core.SslVerifyMode;
import io.lettuce.core.cluster.RedisClusterURIUtil;
import io.netty.util.NetUtil;
import java.net.URI;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A parsed Redis URI: where to start looking, and how to log in. */
public final class RedisAddress {
    private static final Pattern PARTS =
            Pattern.compile("(?i)(?<scheme>rediss?(-sentinel)?)://((?<login>[^/?#]*)@)?(?<rest>.*)", Pattern.DOTALL);
    private static final String SERVER = "([\\w.\\-]+|\\[[0-9a-fA-F:.]+])(:[1-9]\\d{0,4})?";
    private static final Pattern REST =
            Pattern.compile(SERVER + "(," + SERVER + ")*(/\\d{0,9})?(\\?(?<query>[^#@]*))?(#(?<primary>[^@]+))?");
    private static final Pattern PARAMETER = Pattern.compile("(?i)clientName=[^&]+|verifyPeer=(FULL|CA|NONE)");

    /** Where a local node keeps what others keep in Redis. */
    public static final RedisAddress IN_PROCESS =
            new RedisAddress(new RedisURI(), Login.NONE, List.of(Endpoint.IN_PROCESS));

    private final RedisURI uri;
    private final Login login;
    private final List<Endpoint> seeds;

    private RedisAddress(RedisURI uri, Login login, List<Endpoint> seeds) {
        this.uri = uri;
        this.login = login;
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
        if (password.isEmpty() && user != null) {
            throw malformed();
        }
        List<RedisURI> seeds =
                uri.getSentinels().isEmpty() ? RedisClusterURIUtil.toRedisURIs(servers) : uri.getSentinels();
        return new RedisAddress(
                uri,
                new Login(user, password),
                seeds.stream()
                        .map(seed -> new Endpoint(seed.getHost().replaceAll("[\\[\\]]", ""), seed.getPort()))
                        .distinct()
                        .toList());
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

    public boolean isInProcess() {
        return seeds.contains(Endpoint.IN_PROCESS);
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

    Login login() {
        return login;
    }

    /**
     * Returns the names that a server's certificate may be for. A hosted Cluster announces its nodes by IP address, and
     * gives them all the certificate of the host that its users were told to connect to.
     */
    List<String> certificateNames(Endpoint server) {
        boolean announcedByIp = !usesSentinel() && !seeds.contains(server) && isIp(server.host());
        if (!announcedByIp || !usesTls() || uri.getVerifyMode() != SslVerifyMode.FULL) {
            return List.of(server.host());
        }
        return Stream.concat(seeds.stream().map(Endpoint::host).filter(host -> !isIp(host)), Stream.of(server.host()))
                .distinct()
                .toList();
    }

    private static boolean isIp(String host) {
        return NetUtil.isValidIpV4Address(host) || NetUtil.isValidIpV6Address(host);
    }

    RedisURI ofServer(Endpoint server, String certificateName, Login login, Duration timeout) {
        RedisURI ofServer = at(server, certificateName, login, timeout);
        ofServer.setDatabase(uri.getDatabase());
        return ofServer;
    }

    RedisURI ofSentinel(Endpoint sentinel, Login login, Duration timeout) {
        return at(sentinel, sentinel.host(), login, timeout);
    }

    private RedisURI at(Endpoint endpoint, String certificateName, Login login, Duration timeout) {
        RedisURI at = new ServerUri(endpoint, certificateName);
        at.applySsl(uri);
        at.setTimeout(timeout);
        if (uri.getClientName() != null) {
            at.setClientName(uri.getClientName());
        }
        if (!login.isEmpty()) {
            at.setCredentialsProvider(login.asProvider());
        }
        return at;
    }

    /** Holds no credentials. */
    @Override
    public String toString() {
        return seeds.size() == 1 ? seeds.get(0).toString() : seeds.toString();
    }
}
