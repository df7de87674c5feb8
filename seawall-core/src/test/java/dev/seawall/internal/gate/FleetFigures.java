package dev.seawall.internal.gate;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.Test;

/** Writes the table of fleets in {@code docs/internals/gate.md}. The build does not run it. */
class FleetFigures {
    @Test
    void write() throws IOException {
        Map<String, IntToDoubleFunction> curves = new LinkedHashMap<>();
        curves.put("a pool of 10", n -> Math.max(1, n / 10.0));
        curves.put("1 + (n − 1)(0.1 + 0.001 n)", n -> 1 + (n - 1) * (0.1 + 0.001 * n));
        curves.put("1 + (n / 16)²", n -> 1 + Math.pow(n / 16.0, 2));
        curves.put("1 + (n / 8)²", n -> 1 + Math.pow(n / 8.0, 2));
        curves.put("flat up to 16, then (n / 16)²", n -> Math.pow(Math.max(1, n / 16.0), 2));

        StringBuilder table = new StringBuilder();
        curves.forEach((name, curve) -> {
            table.append("| ").append(name).append(" |");
            for (int calmSeconds : new int[] {20, 0}) {
                for (int nodes : new int[] {2, 4, 10}) {
                    double share = FleetSearchTest.shareOfBest(curve, nodes, calmSeconds, 30, 90);
                    table.append(" %.0f%% |".formatted(100 * share));
                }
            }
            table.append('\n');
        });
        Files.writeString(Path.of("target", "fleet-figures.txt"), table);
    }
}
