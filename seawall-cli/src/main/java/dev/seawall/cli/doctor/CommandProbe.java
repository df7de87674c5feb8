package dev.seawall.cli.doctor;

import static java.util.Objects.requireNonNull;

import dev.seawall.internal.admin.Admin;
import dev.seawall.internal.redis.Server;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of sending each command that a node needs. Only that finds both a gap in the ACL and a disabled command,
 * and it needs no permission that the application lacks. Writes go to a scratch key, which the same pipeline deletes.
 *
 * @param refused the commands that are refused, by their names in an ACL
 * @param deniesKeys whether the ACL keeps the user from the namespace
 * @param writeError why the server takes no writes now, or null if it does
 */
record CommandProbe(
        Set<String> refused, boolean deniesKeys, @Nullable String writeError) {
    static final String INFO = "info";
    static final String TRACKING = "client|tracking";
    static final String WAIT = "wait";

    private static final List<String> READS = List.of(
            "EVAL return(1) 1 KEY",
            "EVALSHA " + "0".repeat(40) + " 1 KEY",
            "TIME",
            "GET KEY",
            "EXISTS KEY",
            "GETBIT KEY 0",
            "PTTL KEY",
            "HGET KEY f",
            "HMGET KEY f",
            "HGETALL KEY",
            "HLEN KEY",
            "HRANDFIELD KEY",
            "PERSIST KEY",
            "PEXPIRE KEY 1",
            "HDEL KEY f",
            "INFO server",
            "WAIT 0 1",
            "CLIENT TRACKING ON",
            "CLIENT TRACKING OFF",
            "DEL KEY");
    private static final List<String> WRITES = List.of(
            "SET KEY 1 PX 10000",
            "INCRBY KEY 1",
            "SETBIT KEY 0 0",
            "SETRANGE KEY 0 1",
            "DEL KEY",
            "HSET KEY f 1",
            "HSETNX KEY f 1",
            "DEL KEY");
    private static final List<String> IN_CLUSTER = List.of("CLUSTER NODES", "ASKING", "PING");

    /** Redis checks the ACL first, so each of these errors shows that the command is allowed. */
    private static final Pattern NO_WRITES = Pattern.compile("(READONLY|OOM|NOREPLICAS|MISCONF|LOADING|BUSY) .*");

    private static final Pattern NOT_NOW =
            Pattern.compile("(MOVED|ASK|NOSCRIPT|MASTERDOWN|CLUSTERDOWN|ERR WAIT cannot be used with) .*");
    private static final Pattern NO_KEYS = Pattern.compile("NOPERM .*to access .*");

    static CommandProbe on(Server server, String scratchKey, boolean clustered) {
        Map<String, String> errors = send(server, scratchKey, READS);
        if (clustered) {
            errors.putAll(send(server, scratchKey, IN_CLUSTER));
        }
        // Nothing is written that could not be deleted.
        if (!errors.containsKey("del") || !isRefusal(errors.get("del"))) {
            errors.putAll(send(server, scratchKey, WRITES));
        }
        Set<String> refused = new TreeSet<>(errors.keySet());
        refused.removeIf(name -> {
            String error = requireNonNull(errors.get(name));
            return !isRefusal(error) || NO_KEYS.matcher(error).matches();
        });
        return new CommandProbe(
                refused,
                errors.values().stream().anyMatch(NO_KEYS.asMatchPredicate()),
                errors.values().stream()
                        .filter(NO_WRITES.asMatchPredicate())
                        .findFirst()
                        .orElse(null));
    }

    private static boolean isRefusal(String error) {
        return !NO_WRITES.matcher(error).matches() && !NOT_NOW.matcher(error).matches();
    }

    /** Returns the error of each command that had one. */
    private static Map<String, String> send(Server server, String key, List<String> commands) {
        List<CompletableFuture<Server.Response>> replies = new ArrayList<>();
        for (String command : commands) {
            String[] words = command.split(" ", -1);
            replies.add(server.send(
                    words[0],
                    Stream.of(words)
                            .skip(1)
                            .map(word -> word.equals("KEY") ? key : word)
                            .toArray()));
        }
        Map<String, String> errors = new LinkedHashMap<>();
        for (int i = 0; i < commands.size(); i++) {
            String error = Admin.await(replies.get(i)).error();
            if (error != null) {
                errors.put(nameOf(commands.get(i)), error);
            }
        }
        return errors;
    }

    private static String nameOf(String command) {
        String[] words = command.toLowerCase(Locale.ROOT).split(" ", -1);
        return words[0].equals("client") || words[0].equals("cluster") ? words[0] + "|" + words[1] : words[0];
    }
}
