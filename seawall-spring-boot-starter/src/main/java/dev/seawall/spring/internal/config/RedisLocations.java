package dev.seawall.spring.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.springframework.util.StringUtils.hasText;

import dev.seawall.spring.internal.config.RedisLocation.Login;
import dev.seawall.spring.internal.config.RedisLocation.Sentinel;
import dev.seawall.spring.internal.config.RedisLocation.Tls;
import java.lang.reflect.Method;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Finds Redis as Spring Boot would. Boot's own classes for this differ between its lines, and are missing without Spring
 * Data Redis, so properties are bound here and a service connection is read by reflection.
 */
final class RedisLocations {
    private static final String PREFIX = "spring.data.redis";
    private static final int DEFAULT_PORT = 6379;

    /** Java's URI gives no host, port or login if the host has an underscore, as the name of a container may. */
    private static final Pattern AUTHORITY =
            Pattern.compile("((?<login>[^@]*)@)?(?<host>[\\w.\\-]+|\\[[^]]+])(:(?<port>\\d{0,5}))?");

    private static final List<String> CONNECTION_DETAILS = List.of(
            "org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails",
            "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails");

    record Settings(
            @Nullable String url,
            @DefaultValue("localhost") String host,
            @DefaultValue("6379") int port,
            int database,
            @Nullable String username,
            @Nullable String password,
            @Nullable String clientName,
            @DefaultValue Group sentinel,
            @DefaultValue Group cluster,
            @DefaultValue Group masterreplica,
            @DefaultValue Ssl ssl) {}

    record Group(
            @DefaultValue List<String> nodes,
            @Nullable String master,
            @Nullable String username,
            @Nullable String password) {}

    record Ssl(
            @Nullable Boolean enabled,
            @Nullable String bundle,
            @DefaultValue("true") boolean verifyHostname) {}

    private RedisLocations() {}

    static RedisLocation of(ConfigurableApplicationContext context) {
        Settings settings = Binder.get(context.getEnvironment()).bindOrCreate(PREFIX, Settings.class);
        Tls tls = tlsOf(settings.ssl(), context);
        return CONNECTION_DETAILS.stream()
                .filter(name -> ClassUtils.isPresent(name, context.getClassLoader()))
                .flatMap(name -> Stream.ofNullable(
                        context.getBeanProvider(ClassUtils.resolveClassName(name, context.getClassLoader()))
                                .getIfAvailable()))
                .filter(details -> !isMadeOfProperties(details))
                .findFirst()
                .map(details -> ofDetails(details, settings, tls))
                .orElseGet(() -> ofProperties(settings, tls));
    }

    /** Returns false for the location that is only Boot's default. */
    static boolean isStated(RedisLocation location, ConfigurableApplicationContext context) {
        return !location.servers().equals(List.of("localhost:" + DEFAULT_PORT))
                || Stream.of(".host", ".url")
                        .anyMatch(name -> context.getEnvironment().containsProperty(PREFIX + name));
    }

    private static boolean isMadeOfProperties(Object details) {
        return details.getClass()
                .getName()
                .matches("org\\.springframework\\.boot\\..*\\.Properties\\w*RedisConnectionDetails");
    }

    private static @Nullable Tls tlsOf(Ssl ssl, BeanFactory beans) {
        String bundle = hasText(ssl.bundle()) ? ssl.bundle() : null;
        if (!requireNonNullElse(ssl.enabled(), bundle != null)) {
            return null;
        }
        return new Tls(bundle == null ? null : beans.getBean(SslBundles.class).getBundle(bundle), ssl.verifyHostname());
    }

    private static RedisLocation ofProperties(Settings settings, @Nullable Tls tls) {
        RedisLocation base = hasText(settings.url())
                ? ofUrl(requireNonNull(settings.url()), settings, tls)
                : new RedisLocation(
                        List.of(RedisLocation.server(settings.host(), settings.port())),
                        settings.database(),
                        new Login(settings.username(), settings.password()),
                        null,
                        tls,
                        settings.clientName());
        Group sentinels = settings.sentinel();
        if (!sentinels.nodes().isEmpty()) {
            if (sentinels.master() == null) {
                throw new InvalidConfigurationPropertyValueException(
                        PREFIX + ".sentinel.master", null, "Name the primary that the Sentinels watch.");
            }
            Sentinel sentinel = new Sentinel(sentinels.master(), new Login(sentinels.username(), sentinels.password()));
            return new RedisLocation(
                    servers(sentinels), base.database(), base.login(), sentinel, base.tls(), base.clientName());
        }
        if (!settings.cluster().nodes().isEmpty()) {
            return new RedisLocation(servers(settings.cluster()), 0, base.login(), null, base.tls(), base.clientName());
        }
        if (!settings.masterreplica().nodes().isEmpty()) {
            return new RedisLocation(
                    servers(settings.masterreplica()).subList(0, 1),
                    base.database(),
                    base.login(),
                    null,
                    base.tls(),
                    base.clientName());
        }
        return base;
    }

    private static RedisLocation ofUrl(String url, Settings settings, @Nullable Tls tls) {
        URI uri;
        try {
            uri = new URI(url);
        } catch (URISyntaxException mayQuoteThePassword) {
            throw badUrl();
        }
        String path = requireNonNullElse(uri.getPath(), "");
        Matcher authority = AUTHORITY.matcher(requireNonNullElse(uri.getRawAuthority(), ""));
        if (!List.of("redis", "rediss").contains(String.valueOf(uri.getScheme()))
                || !authority.matches()
                || !path.matches("(/\\d{0,9})?")) {
            throw badUrl();
        }
        String login = URLDecoder.decode(
                requireNonNullElse(authority.group("login"), "").replace("+", "%2B"), UTF_8);
        String port = authority.group("port");
        int colon = login.indexOf(':');
        return new RedisLocation(
                List.of(RedisLocation.server(
                        authority.group("host"), hasText(port) ? Integer.parseInt(port) : DEFAULT_PORT)),
                path.length() > 1 ? Integer.parseInt(path.substring(1)) : 0,
                new Login(colon > 0 ? login.substring(0, colon) : null, login.substring(colon + 1)),
                null,
                tls == null && uri.getScheme().equals("rediss")
                        ? new Tls(null, settings.ssl().verifyHostname())
                        : tls,
                settings.clientName());
    }

    private static InvalidConfigurationPropertyValueException badUrl() {
        return new InvalidConfigurationPropertyValueException(
                PREFIX + ".url", "******", "Write it as redis://user:password@host:6379/0, or with rediss:// for TLS.");
    }

    private static List<String> servers(Group group) {
        return group.nodes().stream()
                .map(String::strip)
                .map(node -> node.replaceFirst("^([^\\[].*:.*):(\\d+)$", "[$1]:$2"))
                .toList();
    }

    private static RedisLocation ofDetails(Object details, Settings settings, @Nullable Tls configured) {
        Object sentinels = read(details, "getSentinel");
        Object cluster = read(details, "getCluster");
        Object replicated = read(details, "getMasterReplica");
        Object servers = Stream.of(sentinels, cluster, replicated, read(details, "getStandalone"))
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(details.getClass().getName() + " names no Redis server"));
        Collection<?> nodes = read(servers, "getNodes") instanceof Collection<?> several ? several : List.of(servers);
        Object bundle =
                read(servers, "getSslBundle") != null ? read(servers, "getSslBundle") : read(details, "getSslBundle");
        return new RedisLocation(
                nodes.stream()
                        .limit(sentinels == null && cluster == null ? 1 : nodes.size())
                        .map(RedisLocations::serverOf)
                        .toList(),
                read(servers, "getDatabase") instanceof Integer database ? database : 0,
                loginOf(details),
                sentinels == null
                        ? null
                        : new Sentinel(String.valueOf(read(sentinels, "getMaster")), loginOf(sentinels)),
                bundle == null
                        ? configured
                        : new Tls((SslBundle) bundle, settings.ssl().verifyHostname()),
                settings.clientName());
    }

    private static String serverOf(Object node) {
        boolean isRecord = read(node, "host") != null;
        return RedisLocation.server(String.valueOf(read(node, isRecord ? "host" : "getHost")), (Integer)
                requireNonNull(read(node, isRecord ? "port" : "getPort")));
    }

    private static Login loginOf(Object details) {
        return new Login((String) read(details, "getUsername"), (String) read(details, "getPassword"));
    }

    /** Returns null too if this line of Boot has no such method. */
    static @Nullable Object read(Object source, String getter) {
        Method method = ClassUtils.getMethodIfAvailable(source.getClass(), getter, new Class<?>[0]);
        if (method == null) {
            return null;
        }
        ReflectionUtils.makeAccessible(method);
        return ReflectionUtils.invokeMethod(method, source);
    }
}
