package dev.seawall.spring.internal.diagnosis;

import dev.seawall.Seawall;
import java.util.regex.Pattern;

/** What sets a kill switch back to normal. No command line reaches a local node, so there it is Java. */
record UndoCommands(String namespace, boolean isLocal) {
    private static final Pattern PLAIN = Pattern.compile("[\\w.:/-]+");

    static UndoCommands of(Seawall seawall) {
        return new UndoCommands(seawall.namespace(), seawall.isLocal());
    }

    String ofFleet() {
        return isLocal ? "seawall.setFleetMode(Mode.NORMAL);" : mode("--fleet");
    }

    String ofCache(String cache) {
        return isLocal
                ? "seawall.setCacheMode(\"" + cache.replace("\\", "\\\\").replace("\"", "\\\"") + "\", Mode.NORMAL);"
                : mode((cache.startsWith("-") ? "-- " : "") + quoted(cache));
    }

    /** Returns the sentence that leads up to the commands. */
    String introduction() {
        return (isLocal ? "To" : "With SEAWALL_REDIS_URI set, to") + " undo it, which also clears what was cached:";
    }

    private String mode(String target) {
        return "java -jar seawall-cli.jar mode --namespace=" + quoted(namespace) + " normal " + target;
    }

    private static String quoted(String name) {
        return PLAIN.matcher(name).matches() ? name : "'" + name.replace("'", "'\\''") + "'";
    }
}
