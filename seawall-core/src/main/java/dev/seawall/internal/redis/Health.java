package dev.seawall.internal.redis;

import dev.seawall.SeawallException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Remembers why Redis is not in use, and logs each change once, not each attempt. */
final class Health {
    private static final Logger log = LoggerFactory.getLogger(Health.class);

    private final Map<String, Boolean> misconfiguredByServer = new ConcurrentHashMap<>();
    private final Set<String> lacking = ConcurrentHashMap.newKeySet();
    private final CompletableFuture<Void> firstFailure = new CompletableFuture<>();
    private volatile String lastProblem = "Redis is not in use yet";

    void failed(Object server, Throwable failure) {
        String misconfiguration = Failures.misconfiguration(failure);
        boolean misconfigured = misconfiguration != null;
        String problem = "Redis at " + server + " cannot be used: "
                + (misconfigured ? misconfiguration : Failures.describe(failure));
        lastProblem = problem;
        Boolean before = misconfiguredByServer.put(server.toString(), misconfigured);
        if (before == null || before != misconfigured) {
            if (misconfigured) {
                log.error("{}. Reads go to the database until this is corrected.", problem);
            } else {
                log.warn("{}. Reads go to the database until it is back.", problem);
            }
        }
        if (misconfigured) {
            firstFailure.completeExceptionally(new SeawallException(problem));
        } else {
            firstFailure.complete(null);
        }
    }

    void recovered(Object server) {
        if (misconfiguredByServer.remove(server.toString()) != null) {
            log.info("Redis at {} is in use again", server);
        }
    }

    void forget(Object server) {
        misconfiguredByServer.remove(server.toString());
    }

    void lacks(String command, String reason, String cost) {
        if (lacking.add(command)) {
            log.warn("Redis refuses {} ({}). The guarantees hold, but {}.", command, reason, cost);
        }
    }

    CompletableFuture<Void> firstFailure() {
        return firstFailure;
    }

    String lastProblem() {
        return lastProblem;
    }
}
