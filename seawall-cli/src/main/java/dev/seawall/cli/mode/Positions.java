package dev.seawall.cli.mode;

import dev.seawall.Mode;
import dev.seawall.cli.output.Page;
import dev.seawall.cli.output.Report;
import dev.seawall.cli.output.Words;
import dev.seawall.cli.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** The fleet's mode and each cache's own, after the change if there was one. */
public record Positions(
        Mode fleet,
        SortedMap<String, Mode> caches,
        @Nullable Change change) implements Report {

    /** It is the fleet's if the cache is null. */
    record Change(@Nullable String cache, Mode from, Mode to, boolean cleared, Session.Propagation reach) {}

    @Override
    public void print(Page page) {
        if (change != null) {
            print(change, page);
            return;
        }
        page.line("The fleet's mode is " + Words.of(fleet) + ".");
        page.line("");
        List<List<String>> rows = new ArrayList<>(List.of(List.of("Cache", "Own mode", "Runs in")));
        caches.forEach((cache, own) -> rows.add(List.of(cache, Words.of(own), Words.of(own.orStricter(fleet)))));
        page.table("lll", rows);
    }

    private void print(Change change, Page page) {
        String cache = change.cache();
        page.line((cache == null ? "The fleet's mode" : "The mode of '" + cache + "'")
                + (change.from() == change.to() ? " was already " : " was " + Words.of(change.from()) + ", and is now ")
                + Words.of(change.to()) + "."
                + (change.cleared() ? (cache == null ? " Every cache" : " The cache") + " is cleared." : ""));
        caches.forEach((name, own) -> {
            Mode inForce = own.orStricter(fleet);
            if ((cache == null || cache.equals(name)) && inForce != change.to()) {
                page.line("'" + name + "' stays in " + Words.of(inForce) + ", which is "
                        + (cache == null ? "its own" : "the fleet's") + " mode.");
            }
        });
        change.reach().print(page);
    }
}
