package dev.seawall.internal.admin;

import dev.seawall.internal.codec.key.KeyFormat;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Deployment;
import dev.seawall.internal.redis.Eviction;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.RedisAddress;
import dev.seawall.internal.redis.RedisSettings;
import dev.seawall.internal.redis.ServerInfo;
import dev.seawall.internal.runtime.Futures;
import io.lettuce.core.SslOptions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The command line's one way into the core: a Redis and a namespace. Nothing is connected until a method asks for it. */
public final class Admin {
    public static final Duration DEFAULT_PROXY_TTL = RedisSettings.DEFAULT_PROXY_TTL;

    private static final KeyFormat<String> STRING_KEYS = KeyFormat.of(String.class);
    private static final KeyFormat<Object> OBJECT_KEYS = KeyFormat.of(Object.class);

    private final String namespace;
    private final Keyspace keyspace;
    private final RedisSettings settings;

    public Admin(
            String namespace,
            String uri,
            Duration timeout,
            @Nullable String sentinelUser,
            @Nullable String sentinelPassword,
            @Nullable SslOptions tls) {
        this.namespace = namespace;
        keyspace = new Keyspace(namespace);
        settings = new RedisSettings(
                RedisAddress.parse(uri), timeout, DEFAULT_PROXY_TTL, null, sentinelUser, sentinelPassword, tls, null);
    }

    /** Returns what every key of the namespace starts with. */
    public String keyPrefix() {
        return keyspace.prefixOf("-").replaceFirst("-:$", "");
    }

    /** Connects to the servers one by one, for commands that are not part of the protocol. */
    public Deployment findServers() {
        return Deployment.find(settings);
    }

    /** Connects to the primaries. Throws {@link NoSuchElementException} unless they hold the namespace in this format. */
    public Namespace openNamespace() {
        PassiveLinks links = new PassiveLinks(settings, keyspace);
        try {
            links.await();
            // Checked before the protocol reads the hash, since that would create it.
            Map<String, String> fields = await(
                            Namespace.explained(links.redis.tell(Command.getFields(keyspace.generations()))))
                    .fields();
            if (!"1".equals(fields.get("format"))) {
                throw new NoSuchElementException(
                        fields.isEmpty()
                                ? "This Redis has no namespace '" + namespace
                                        + "'. Set --namespace to the application's."
                                : "The namespace '" + namespace
                                        + "' is in another version's format. Use that version's jar.");
            }
            return new Namespace(links, keyspace);
        } catch (RuntimeException failure) {
            links.close();
            throw failure;
        }
    }

    /** Returns a string's text in Redis as a key of a cache of strings, and of a cache of objects, as Spring's are. */
    public static Stream<String> keyTextsOf(String key) {
        return Stream.of(STRING_KEYS.text(key), OBJECT_KEYS.text(key));
    }

    /** Returns the text of a record with these fields. */
    public static String keyTextOfFields(List<String> fields) {
        return KeyFormat.textOfFields(fields);
    }

    /** Returns whether nodes refuse atomic values under this {@code maxmemory-policy}. */
    public static boolean evictsAnyKey(String policy) {
        return Eviction.takesAnyKey(policy);
    }

    /** Returns whether nodes take this {@code run_id} to name one process. */
    public static boolean isRealRunId(String runId) {
        return ServerInfo.isReal(runId);
    }

    /** Waits for a future from this package, and throws its failure unwrapped. */
    public static <T> T await(CompletableFuture<T> future) {
        return Futures.join(future);
    }
}
