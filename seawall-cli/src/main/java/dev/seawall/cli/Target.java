package dev.seawall.cli;

import static dev.seawall.cli.output.CommandException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.cli.session.Session;
import dev.seawall.internal.admin.Admin;
import io.lettuce.core.SslOptions;
import java.io.File;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say which Redis and which namespace. Passwords come from the environment. */
final class Target {
    static final String URI = "SEAWALL_REDIS_URI";
    static final String NAMESPACE = "SEAWALL_NAMESPACE";
    static final String USER = "SEAWALL_REDIS_USER";
    static final String PASSWORD = "SEAWALL_REDIS_PASSWORD";
    static final String SENTINEL_USER = "SEAWALL_SENTINEL_USER";
    static final String SENTINEL_PASSWORD = "SEAWALL_SENTINEL_PASSWORD";

    private static final Pattern LOGIN = Pattern.compile("(?s)(?<scheme>[^/]*//)((?<login>[^/?#]*)@)?(?<rest>.*)");
    private static final int LONGEST_TIMEOUT = 60;

    @Option(
            names = {"-r", "--redis"},
            paramLabel = "URI",
            description = "The Redis, as the application names it. Default: $" + URI + ".")
    private @Nullable String uri;

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAME",
            description = "The application's namespace. Default: $" + NAMESPACE + ", or else seawall.")
    private @Nullable String namespace;

    @Option(names = "--user", paramLabel = "NAME", description = "The ACL user. Default: $" + USER + ".")
    private @Nullable String user;

    @Option(names = "--tls-ca", paramLabel = "FILE", description = "Trust these PEM certificates, not the JVM's.")
    private @Nullable File authority;

    @Option(names = "--tls-cert", paramLabel = "FILE", description = "A client certificate, in PEM.")
    private @Nullable File certificate;

    @Option(names = "--tls-key", paramLabel = "FILE", description = "Its private key, in unencrypted PKCS #8 PEM.")
    private @Nullable File privateKey;

    @Option(names = "--timeout", paramLabel = "SECONDS", description = "How long Redis may owe an answer. Default: 2.")
    private int timeout = 2;

    String namespace(Environment environment) {
        return Optional.ofNullable(namespace)
                .or(() -> environment.get(NAMESPACE))
                .orElse("seawall");
    }

    Session open(Environment environment) {
        return Session.open(admin(environment), namespace(environment));
    }

    boolean logsIn(Environment environment) {
        Matcher parts = LOGIN.matcher(uriWithLogin(environment));
        return parts.matches()
                && parts.group("login") != null
                && !parts.group("login").matches(":?");
    }

    Admin admin(Environment environment) {
        if (timeout < 1 || timeout > LONGEST_TIMEOUT) {
            throw badInput("--timeout is " + timeout + ". Set it between 1 and " + LONGEST_TIMEOUT + ".");
        }
        String address = uriWithLogin(environment);
        return new Admin(
                namespace(environment),
                address,
                Duration.ofSeconds(timeout),
                environment.get(SENTINEL_USER).orElse(null),
                environment.get(SENTINEL_PASSWORD).orElse(null),
                tls(address));
    }

    private String uriWithLogin(Environment environment) {
        String given = Optional.ofNullable(uri)
                .or(() -> environment.get(URI))
                .orElseThrow(() -> badInput("Name the Redis with --redis redis://host:6379, or in " + URI + "."));
        Matcher parts = LOGIN.matcher(given);
        if (!parts.matches()) {
            return given;
        }
        Optional<String> password = environment.get(PASSWORD);
        String login = Objects.requireNonNullElse(parts.group("login"), "");
        // As for a node, a login with no colon is a password. Beside one from the environment, it is the user.
        if (login.matches(".*:.+") || (!login.isEmpty() && password.isEmpty())) {
            if (user != null) {
                throw badInput("Both --user and the URI say who logs in. Keep one.");
            }
            return given;
        }
        String name = user != null
                ? encode(user)
                : login.matches(":?")
                        ? environment.get(USER).map(Target::encode).orElse("")
                        : login.replaceFirst(":$", "");
        if (password.isEmpty()) {
            if (!name.isEmpty()) {
                throw badInput("The user has no password. Put it in " + PASSWORD + ".");
            }
            return given;
        }
        return parts.group("scheme") + name + ":" + encode(password.get()) + "@" + parts.group("rest");
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    private @Nullable SslOptions tls(String address) {
        List<File> files = Stream.of(authority, certificate, privateKey)
                .filter(Objects::nonNull)
                .toList();
        if (files.isEmpty()) {
            return null;
        }
        if (!address.strip().toLowerCase(Locale.ROOT).startsWith("rediss")) {
            throw badInput("The --tls options need a URI for TLS. Use rediss://, or drop them.");
        }
        if ((certificate == null) != (privateKey == null)) {
            throw badInput("--tls-cert and --tls-key go together.");
        }
        for (File file : files) {
            if (!file.isFile() || !file.canRead()) {
                throw badInput("Cannot read the file " + file + ".");
            }
        }
        SslOptions.Builder options = SslOptions.builder();
        if (authority != null) {
            options.trustManager(authority);
        }
        if (certificate != null) {
            options.keyManager(certificate, privateKey, null);
        }
        return options.build();
    }
}
