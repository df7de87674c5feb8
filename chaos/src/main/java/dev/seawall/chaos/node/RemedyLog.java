package dev.seawall.chaos.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.chaos.history.Event.Remedied;
import dev.seawall.chaos.history.Event.Remedy;
import java.io.PrintStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Passes a node's log on, and records each clear and each suspicion in it. An operator learns of them in the same way. */
final class RemedyLog extends PrintStream {
    private static final Pattern LINE = Pattern.compile(" - (.*)\\. Evidence: (.*)");

    private final NodeRecorder history;

    RemedyLog(PrintStream log, NodeRecorder history) {
        super(log, /* autoFlush= */ true, UTF_8);
        this.history = history;
    }

    @Override
    public void println(@Nullable String line) {
        Matcher parts = LINE.matcher(String.valueOf(line));
        if (parts.find()) {
            history.record(new Remedied(history.node, remedyIn(parts.group(1)), parts.group(2), history.now()));
        }
        super.println(line);
    }

    private static Remedy remedyIn(String action) {
        if (action.contains("suspect")) {
            return Remedy.SUSPECT;
        }
        return action.startsWith("Every cache") ? Remedy.CLEAR_ALL : Remedy.CLEAR_SOME;
    }
}
