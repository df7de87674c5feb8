package dev.seawall.cli;

import java.io.InputStream;
import java.io.PrintWriter;
import java.util.Map;
import java.util.Optional;

/** What a process is given. */
record Environment(Map<String, String> variables, InputStream in, PrintWriter out, PrintWriter err) {
    /** An empty variable counts as unset. */
    Optional<String> get(String name) {
        return Optional.ofNullable(variables.get(name)).filter(value -> !value.isEmpty());
    }

    /** Holds no variable, since some are passwords. */
    @Override
    public String toString() {
        return "the environment";
    }
}
