package dev.seawall.cli.doctor;

import static dev.seawall.cli.doctor.Finding.fail;
import static dev.seawall.cli.doctor.Finding.ok;
import static dev.seawall.cli.doctor.Finding.unknown;
import static dev.seawall.cli.doctor.Finding.warn;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Who can reach a server, by its own settings alone. No address is tried, so a firewall goes unseen. */
record ExposureCheck(ServerFacts server) {
    private static final String CHECK = "exposure";
    private static final String PASSWORD = "Set requirepass, or make ACL users and turn the default user off.";
    private static final Pattern LOOPBACK = Pattern.compile("-?(127\\.[\\d.]+|::1|localhost)");
    private static final List<String> POWERS =
            List.of("enable-debug-command", "enable-module-command", "enable-protected-configs");

    Finding finding() {
        Boolean passwordless = server.passwordless();
        String bind = server.config().get("bind");
        if (bind == null) {
            return Boolean.TRUE.equals(passwordless)
                    ? warn(
                            CHECK,
                            "It asks for no password. CONFIG is refused, so who can reach it is not known.",
                            PASSWORD)
                    : unknown(
                            CHECK,
                            "CONFIG is refused.",
                            "Run this as an administrator too, or see that only the application's network can reach it.");
        }
        if (!bind.isBlank() && Stream.of(bind.split(" ")).allMatch(LOOPBACK.asMatchPredicate())) {
            return ok(CHECK, "It listens on loopback only.");
        }
        String listens = "It listens on " + (bind.isBlank() ? "every address" : "'" + bind + "'");
        boolean onlyTls = server.is("port", "0");
        if (onlyTls && server.is("tls-auth-clients", "yes")) {
            return behindLogin(listens, "a client certificate.");
        }
        if (passwordless == null) {
            return unknown(
                    CHECK,
                    listens + ". ACL GETUSER is refused, so whether the default user has a password is not known.",
                    "Run this as an administrator too.");
        }
        if (passwordless) {
            // Before Redis 7, a bind directive turns protected mode off.
            boolean guarded = server.is("protected-mode", "yes") && (bind.isBlank() || server.version() >= 700);
            return guarded
                    ? warn(CHECK, listens + " with no password. Only protected mode keeps other hosts out.", PASSWORD)
                    : fail(
                            CHECK,
                            listens + " with no password. Whoever reaches it can read and change what is cached.",
                            PASSWORD + " Bind it to a private address.");
        }
        return behindLogin(
                listens,
                "a password." + (onlyTls ? "" : " It takes connections without TLS, so keep its network private."));
    }

    private Finding behindLogin(String listens, String login) {
        List<String> powers =
                POWERS.stream().filter(power -> server.is(power, "yes")).toList();
        if (!powers.isEmpty()) {
            return warn(
                    CHECK,
                    listens + ", and lets a remote administrator write files or run code on its host.",
                    "Set " + String.join(" and ", powers) + " to no or local.");
        }
        return ok(CHECK, listens + ", and asks for " + login);
    }
}
