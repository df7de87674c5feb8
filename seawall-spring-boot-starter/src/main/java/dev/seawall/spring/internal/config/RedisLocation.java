package dev.seawall.spring.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.springframework.util.StringUtils.hasText;

import dev.seawall.Seawall;
import io.lettuce.core.SslOptions;
import java.net.URLEncoder;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.util.StringUtils;

/**
 * Where Redis is, and how to get in.
 *
 * @param servers each as {@code host:port}; the Sentinels if there is a {@code sentinel}
 * @param tls null for none
 */
record RedisLocation(
        List<String> servers,
        int database,
        Login login,
        @Nullable Sentinel sentinel,
        @Nullable Tls tls,
        @Nullable String clientName) {

    record Login(@Nullable String user, @Nullable String password) {
        @Override
        public String toString() {
            return "Login[" + user + "]";
        }
    }

    record Sentinel(String primary, Login login) {}

    /** @param bundle null for the JVM's own certificates */
    record Tls(@Nullable SslBundle bundle, boolean verifiesHostname) {}

    static String server(String host, int port) {
        return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + port;
    }

    void applyTo(Seawall.Builder builder) {
        new Property<>("spring.data.redis", uri()).applyInSecret(builder::redis);
        if (sentinel != null && hasText(sentinel.login().password())) {
            builder.sentinelPassword(requireNonNull(sentinel.login().password()));
            Optional.ofNullable(sentinel.login().user())
                    .filter(StringUtils::hasText)
                    .ifPresent(builder::sentinelUser);
        }
        if (tls != null && tls.bundle() != null) {
            builder.sslOptions(optionsOf(tls.bundle()));
        }
    }

    private String uri() {
        StringBuilder uri =
                new StringBuilder(tls == null ? "redis" : "rediss").append(sentinel == null ? "://" : "-sentinel://");
        if (StringUtils.hasLength(login.password())) {
            uri.append(encode(login.user()))
                    .append(':')
                    .append(encode(login.password()))
                    .append('@');
        }
        StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
        if (hasText(clientName)) {
            query.add("clientName=" + encode(clientName));
        }
        if (tls != null && !tls.verifiesHostname()) {
            query.add("verifyPeer=CA");
        }
        uri.append(String.join(",", servers)).append('/').append(database).append(query);
        return sentinel == null ? uri.toString() : uri + "#" + encode(sentinel.primary());
    }

    private static String encode(@Nullable String text) {
        return text == null ? "" : URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    private static SslOptions optionsOf(SslBundle bundle) {
        SslOptions.Builder options = SslOptions.builder()
                .keyManager(bundle.getManagers().getKeyManagerFactory())
                .trustManager(bundle.getManagers().getTrustManagerFactory());
        Optional.ofNullable(bundle.getOptions().getCiphers()).ifPresent(options::cipherSuites);
        Optional.ofNullable(bundle.getOptions().getEnabledProtocols()).ifPresent(options::protocols);
        return options.build();
    }

    @Override
    public String toString() {
        return (sentinel == null ? "Redis at " : "the Redis '" + sentinel.primary() + "' of the Sentinels at ")
                + String.join(", ", servers);
    }
}
