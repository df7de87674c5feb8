package dev.seawall.cli.mode;

import dev.seawall.Mode;
import dev.seawall.cli.output.Formats;
import dev.seawall.cli.output.Printer;
import dev.seawall.cli.output.Report;
import dev.seawall.cli.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** The fleet's mode and each cache's own, after the change if there was one. */
public record ModeReport(
        Mode fleet,
        SortedMap<String, Mode> caches,
        @Nullable Change change) implements Report {

    /** It is the fleet's if the cache is null. */
    record Change(@Nullable String cache, Mode from, Mode to, boolean cleared, Session.Propagation reach) {}

    @Override
    public void print(Printer out) {
        if (change != null) {
            print(change, out);
            return;
        }
        out.line("The fleet's mode is " + Formats.of(fleet) + ".");
        out.line("");
        List<List<String>> rows = new ArrayList<>(List.of(List.of("Cache", "Own mode", "Runs in")));
        caches.forEach((cache, own) -> rows.add(List.of(cache, Formats.of(own), Formats.of(own.orStricter(fleet)))));
        out.table("lll", rows);
    }

    private void print(Change change, Printer out) {
        String cache = change.cache();
        out.line((cache == null ? "The fleet's mode" : "The mode of '" + cache + "'")
                + (change.from() == change.to()
                        ? " was already "
                        : " was " + Formats.of(change.from()) + ", and is now ")
                + Formats.of(change.to()) + "."
                + (change.cleared() ? (cache == null ? " Every cache" : " The cache") + " is cleared." : ""));
        caches.forEach((name, own) -> {
            Mode inForce = own.orStricter(fleet);
            if ((cache == null || cache.equals(name)) && inForce != change.to()) {
                out.line("'" + name + "' stays in " + Formats.of(inForce) + ", which is "
                        + (cache == null ? "its own" : "the fleet's") + " mode.");
            }
        });
        change.reach().print(out);
    }
}
