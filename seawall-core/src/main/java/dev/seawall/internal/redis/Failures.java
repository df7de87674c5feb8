package dev.seawall.internal.redis;

import io.lettuce.core.RedisCommandExecutionException;
import java.security.cert.CertificateException;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells the ways in which Redis says no from one another. */
public final class Failures {
    private Failures() {}

    /** Returns the error that the server answered with, or null if it did not answer. */
    static @Nullable String serverError(Throwable failure) {
        return causes(failure)
                .filter(RedisCommandExecutionException.class::isInstance)
                .map(Throwable::getMessage)
                .filter(Objects::nonNull)
                .findFirst()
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

    public static boolean isRedirect(Throwable failure) {
        return is(failure, "MOVED ", "ASK ");
    }

    /** Returns what is wrong with the settings, or null if waiting may cure the failure. */
    static @Nullable String misconfiguration(Throwable failure) {
        if (causes(failure).anyMatch(CertificateException.class::isInstance)) {
            return "its TLS certificate is not trusted, or is for another host";
        }
        String error = Objects.requireNonNullElse(serverError(failure), "");
        if (error.startsWith("WRONGPASS") || error.contains("invalid password")) {
            return "wrong credentials: it refused the user name or the password (WRONGPASS)";
        }
        if (error.startsWith("NOAUTH")) {
            return "missing credentials: it wants a password and the URI has none (NOAUTH)";
        }
        if (error.contains("without any password configured")) {
            return "wrong credentials: the URI has a password and the server has none";
        }
        if (error.contains("NOPERM")
                || error.contains("The user executing the script")
                || error.contains("ACL failure")) {
            return "the user's ACL lacks a permission (" + error + ")";
        }
        if (error.contains("DB index") || error.contains("SELECT is not allowed")) {
            return "it has no database with the URI's index (" + error + ")";
        }
        return null;
    }

    /** A line for the log. An unknown command's error quotes its arguments, which may be secret. */
    public static String describe(Throwable failure) {
        String error = serverError(failure);
        if (error != null) {
            return error.replaceFirst("(?s),? with args beginning.*", "");
        }
        Throwable root = causes(failure).reduce(failure, (outer, inner) -> inner);
        return Objects.requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
    }

    private static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(16);
    }
}
