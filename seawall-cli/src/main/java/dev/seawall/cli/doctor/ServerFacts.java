package dev.seawall.cli.doctor;

import dev.seawall.internal.redis.Server;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What one data server says of itself. A map is empty if its command is refused.
 *
 * @param limits what a node's handshake finds, or null if the server is too busy to say
 * @param passwordless whether the default user can log in with no password, or null if the server will not say
 */
record ServerFacts(
        String address,
        boolean primary,
        boolean resp3,
        Map<String, String> info,
        Map<String, String> config,
        CommandProbe probe,
        Server.@Nullable Limits limits,
        @Nullable Boolean passwordless) {

    /** Asked for by name, since a pattern would also fetch the passwords. */
    private static final List<String> SETTINGS = List.of(
            "appendfsync",
            "appendonly",
            "bind",
            "cluster-node-timeout",
            "cluster-require-full-coverage",
            "enable-debug-command",
            "enable-module-command",
            "enable-protected-configs",
            "maxclients",
            "maxmemory",
            "maxmemory-policy",
            "min-replicas-to-write",
            "port",
            "protected-mode",
            "tls-auth-clients",
            "tracking-table-max-keys");

    static ServerFacts of(Server server, boolean primary, boolean clustered, String scratchPrefix, boolean loggedIn) {
        return new ServerFacts(
                server.toString(),
                primary,
                server.speaksResp3(),
                server.info(),
                configOf(server),
                CommandProbe.on(server, server.keyHere(scratchPrefix), clustered),
                server.limits(scratchPrefix).orElse(null),
                loggedIn ? hasOpenDefaultUser(server) : Boolean.TRUE);
    }

    private static Map<String, String> configOf(Server server) {
        Map<String, String> config = new HashMap<>();
        for (String name : SETTINGS) {
            Server.Response response = server.ask("CONFIG", "GET", name);
            if (response.isError()) {
                break;
            }
            response.records().forEach(config::putAll);
        }
        return config;
    }

    private static @Nullable Boolean hasOpenDefaultUser(Server server) {
        List<String> words = server.ask("ACL", "GETUSER", "default").texts();
        return words.isEmpty() ? null : words.contains("on") && words.contains("nopass");
    }

    /** Some settings show in {@code INFO} too, which a managed Redis is likelier to answer. */
    Optional<String> setting(String name) {
        return Optional.ofNullable(config.getOrDefault(name, info.get(name.replace('-', '_'))));
    }

    OptionalLong number(String name) {
        return setting(name).filter(text -> text.matches("\\d{1,18}")).stream()
                .mapToLong(Long::parseLong)
                .findFirst();
    }

    boolean is(String name, String value) {
        return setting(name).filter(value::equals).isPresent();
    }

    /** Returns the version as major * 100 + minor, or 0 if it is not known. Valkey gives that of the Redis it matches. */
    int version() {
        Matcher parts = Pattern.compile("(\\d{1,4})\\.(\\d{1,2})").matcher(info.getOrDefault("redis_version", ""));
        return parts.lookingAt() ? Integer.parseInt(parts.group(1)) * 100 + Integer.parseInt(parts.group(2)) : 0;
    }

    long replicasOnline() {
        return Server.replicasOnline(info);
    }
}
