package dev.seawall.internal.redis;

import dev.seawall.SeawallException;
import dev.seawall.internal.runtime.OperationalException;
import io.lettuce.core.RedisCommandTimeoutException;
import io.lettuce.core.protocol.RedisProtocolException;
import io.netty.channel.ConnectTimeoutException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Says in Seawall's own words what went wrong with a server. A driver's words differ by version and platform. */
final class Causes {
    private static final String BROKE = "the connection broke";
    private static final String NO_TLS = "no TLS session could be kept up with it";

    private static final Map<String, String> REFUSALS = Map.of(
            "OOM command", "it has reached maxmemory, and may evict nothing more",
            "MISCONF ", "it cannot write to its disk",
            "NOREPLICAS ", "it has fewer replicas than min-replicas-to-write");

    private static final Map<String, String> OTHER_ERRORS = Map.of(
            "LOADING ", "it is loading its data",
            "BUSY ", "a script is blocking it",
            "READONLY ", "it is a replica",
            "MASTERDOWN ", "it is a replica that has lost its primary",
            "CLUSTERDOWN ", "its Cluster is down",
            "max number of clients", "it has reached maxclients");

    /** Subclasses come first. */
    private static final List<Map.Entry<Class<? extends Throwable>, String>> NETWORK = List.of(
            Map.entry(UnknownHostException.class, "its host name does not resolve"),
            Map.entry(NoRouteToHostException.class, "there is no route to its host"),
            Map.entry(ConnectTimeoutException.class, "it did not accept a connection in time"),
            Map.entry(ConnectException.class, "it does not accept connections"),
            Map.entry(RedisCommandTimeoutException.class, "it did not answer in time"),
            Map.entry(TimeoutException.class, "it did not answer in time"),
            Map.entry(SSLException.class, NO_TLS),
            Map.entry(RedisProtocolException.class, "it does not speak the protocol of Redis"),
            Map.entry(OutOfMemoryError.class, "this JVM ran out of memory"));

    private Causes() {}

    /** Returns why a server that answers will not store, or null if the failure is of another kind. */
    static @Nullable String ofRefusal(Throwable failure) {
        String error = Failures.serverError(failure);
        return error == null ? null : find(REFUSALS, error).orElseGet(() -> Misconfiguration.behind(failure));
    }

    /** Returns a clause, such as "it is loading its data". */
    static String of(Throwable failure) {
        String misconfiguration = Misconfiguration.behind(failure);
        if (misconfiguration != null) {
            return misconfiguration;
        }
        String error = Failures.serverError(failure);
        if (error != null) {
            return find(REFUSALS, error).or(() -> find(OTHER_ERRORS, error)).orElse("it answered with " + error);
        }
        List<Throwable> causes = Failures.causes(failure).toList();
        Throwable root = causes.get(causes.size() - 1);
        if (root instanceof SeawallException || root instanceof OperationalException) {
            return Failures.describe(root);
        }
        return NETWORK.stream()
                .filter(kind -> causes.stream().anyMatch(kind.getKey()::isInstance))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(BROKE);
    }

    /** Returns whether the driver's own words say more than the clause does. */
    static boolean isVague(Throwable failure) {
        return List.of(BROKE, NO_TLS).contains(of(failure));
    }

    /** Redis 6 wraps the errors that a script meets. */
    private static Optional<String> find(Map<String, String> causes, String error) {
        return causes.entrySet().stream()
                .filter(cause -> error.contains(cause.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
    }
}
