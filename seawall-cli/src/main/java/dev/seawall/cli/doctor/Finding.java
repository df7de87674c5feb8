package dev.seawall.cli.doctor;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The verdict of one check, on the servers that share it. There are none if it is about the whole deployment. */
public record Finding(
        String check, Level level, String summary, @Nullable String fix, List<String> servers) {

    /** The most severe comes last. */
    public enum Level {
        OK,
        /** The server would not tell. */
        UNKNOWN,
        /** Seawall works, at a cost or a risk. */
        WARN,
        /** Seawall does not work, or data is at stake. */
        FAIL
    }

    static Finding ok(String check, String summary) {
        return new Finding(check, Level.OK, summary, null, List.of());
    }

    static Finding unknown(String check, String summary, String fix) {
        return new Finding(check, Level.UNKNOWN, summary, fix, List.of());
    }

    static Finding warn(String check, String summary, String fix) {
        return new Finding(check, Level.WARN, summary, fix, List.of());
    }

    static Finding fail(String check, String summary, String fix) {
        return new Finding(check, Level.FAIL, summary, fix, List.of());
    }

    Finding on(List<String> addresses) {
        return new Finding(check, level, summary, fix, addresses);
    }

    Finding on(String address) {
        return on(List.of(address));
    }
}
