package dev.seawall.internal.redis;

import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.OperationalException;
import io.lettuce.core.RedisCommandExecutionException;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells the ways in which Redis says no from one another. */
public final class Failures {
    /** Redis 6 wraps the errors that a script's first write meets. */
    private static final Pattern BEFORE_ANY_WRITE = Pattern.compile(
            "^(NOPERM|NOAUTH|LOADING|BUSY|TRYAGAIN|MOVED|ASK) |\\b(READONLY|OOM|NOREPLICAS|MISCONF|MASTERDOWN|CLUSTERDOWN|WRONGTYPE) ");

    /** Redis 7 ends a script's error with its hash and line, which tell a user nothing. */
    private static final Pattern PLACE_IN_SCRIPT = Pattern.compile(" script: \\p{XDigit}{40}, on @\\S+$");

    private Failures() {}

    /** Marks what Lettuce or Netty failed with as no bug of Seawall's. An {@code Error} is left as it is. */
    static Throwable ofClient(Throwable thrown) {
        Throwable failure = Futures.causeOf(thrown);
        return failure instanceof Error ? failure : new OperationalException(failure.getMessage(), failure);
    }

    /** Returns the error that the server answered with, or null if it did not answer. */
    static @Nullable String serverError(Throwable failure) {
        return causes(failure)
                .filter(RedisCommandExecutionException.class::isInstance)
                .map(Throwable::getMessage)
                .filter(Objects::nonNull)
                .findFirst()
                // An unknown command's error quotes its arguments, which may be secret.
                .map(error -> error.split(",? with args beginning", 2)[0])
                .map(error -> PLACE_IN_SCRIPT.matcher(error).replaceFirst(""))
                .orElse(null);
    }

    /** Returns whether the server answered with an error that starts with one of these codes. */
    public static boolean is(Throwable failure, String... codes) {
        String error = serverError(failure);
        return error != null && Stream.of(codes).anyMatch(error::startsWith);
    }

    /** Also finds the error inside the longer message that Redis 6 gives when a script runs into it. */
    public static boolean isWrongType(Throwable failure) {
        String error = serverError(failure);
        return error != null && error.contains("WRONGTYPE");
    }

    /** Includes a script whose key left this server as it ran. That error names no other server. */
    public static boolean isRedirect(Throwable failure) {
        String error = serverError(failure);
        return error != null && (is(failure, "MOVED ", "ASK ") || error.contains("access a non local key"));
    }

    /** Returns whether Redis answered with an error that shows that the command changed nothing. */
    public static boolean ranNothing(Throwable failure) {
        String error = serverError(failure);
        return error != null && BEFORE_ANY_WRITE.matcher(error).find();
    }

    /** Returns whether the settings or the key's contents are to blame, so that trying again is of no use. */
    public static boolean isLasting(Throwable failure) {
        return Misconfiguration.behind(failure) != null || isWrongType(failure);
    }

    /** A server that is only busy must not be taken for one that lacks the command. */
    static boolean isRefusal(Throwable failure) {
        return serverError(failure) != null && !is(failure, "LOADING", "BUSY", "MASTERDOWN", "CLUSTERDOWN", "NOAUTH");
    }

    public static boolean isOutOfMemory(Throwable failure) {
        String error = serverError(failure);
        return error != null && error.contains("OOM command not allowed");
    }

    /** A line for the log. */
    public static String describe(Throwable failure) {
        String error = serverError(failure);
        if (error != null) {
            return error;
        }
        Throwable root = causes(failure).reduce(failure, (outer, inner) -> inner);
        return Objects.requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
    }

    static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(16);
    }
}
