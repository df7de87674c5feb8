package dev.seawall.cli.entry;

import dev.seawall.cli.output.Page;
import dev.seawall.cli.output.Report;
import dev.seawall.cli.output.Words;
import dev.seawall.cli.session.Session;
import org.jspecify.annotations.Nullable;

/**
 * An invalidation that Redis has confirmed: of a tag, of a cache, or of so many of its keys.
 *
 * @param found how many of the keys held a value, or 1 if the tag was in use
 */
public record Invalidated(
        @Nullable String cache,
        @Nullable String tag,
        @Nullable Long keys,
        @Nullable Long found,
        Session.Propagation reach)
        implements Report {

    @Override
    public void print(Page page) {
        boolean none = found != null && found == 0;
        if (tag != null) {
            page.line("Invalidated the tag '" + tag + "'."
                    + (none ? " Redis had no entry under it: check its spelling if you expected one." : ""));
        } else if (keys == null || found == null) {
            page.line("Cleared the cache '" + cache
                    + "'. Its entries keep their memory until they expire or are replaced.");
        } else {
            page.line("Invalidated " + Words.count(keys, "key") + " of '" + cache + "'. "
                    + (none
                            ? "Redis held no value for " + (keys == 1 ? "it" : "any")
                                    + ": check the spelling if you expected one."
                            : "Redis held a value for " + (keys == 1 ? "it" : Words.number(found)) + "."));
        }
        reach.print(page);
    }
}
